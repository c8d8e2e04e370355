extends: gemma_rms_norm
kernels:
  transformers:
    backend: torch
    forward: layer_kernels.transformers_gemma_rms_norm(x, weight, eps)
    double_backward: none
  liger:
    backend: torch
    forward: layer_kernels.liger_gemma_rms_norm(x, weight, eps)
    where: size > 0 and N <= 65536
    double_backward: none
