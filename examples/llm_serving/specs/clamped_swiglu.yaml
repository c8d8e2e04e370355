extends: clamped_swiglu
kernels:
  transformers:
    backend: torch
    forward: layer_kernels.transformers_clamped_swiglu(x, alpha, limit)
    accuracy: native              # composed of several kernels, with a rounding after each
    double_backward: none
