extends: l2_norm_eps
kernels:
  fla:
    backend: torch
    forward: layer_kernels.fla_l2_norm(x, eps)
    where: size > 0 and N <= 16384
    double_backward: none
  transformers:
    backend: torch
    forward: layer_kernels.transformers_l2_norm(x, eps)
    double_backward: none
