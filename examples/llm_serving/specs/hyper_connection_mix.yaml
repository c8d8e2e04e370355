extends: hyper_connection_mix
kernels:
  liger:
    backend: torch
    forward: layer_kernels.liger_hyper_connection_mix(residual, x, logits, post, iterations, eps, transposed)
    where: size > 0 and S in (2, 4)
    backward: none
