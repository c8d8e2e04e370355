extends: qk_norm_rope
kernels:
  transformers:
    backend: torch
    forward: layer_kernels.transformers_qk_norm_rope(qkv, q_weight, k_weight, cos, sin, positions, H, eps, interleaved)
    accuracy: native              # composed of several kernels, with a rounding after each
    where: size > 0
