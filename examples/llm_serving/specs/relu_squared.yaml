extends: relu_squared
kernels:
  liger:
    backend: torch
    forward: layer_kernels.liger_relu_squared(x)
    where: size > 0 and ndim > 0 and x.shape[-1] <= 65536
    double_backward: none
