extends: act_and_mul_packed
kernels:
  transformers:
    backend: torch
    forward: layer_kernels.transformers_act_and_mul(x, activation)
    accuracy: native              # composed of several kernels, with a rounding after each
    double_backward: none
  liger:
    backend: torch
    forward: layer_kernels.liger_silu_and_mul(x)
    where: size > 0 and N <= 65536
    accuracy: native              # the activation is rounded before the product
    double_backward: none
