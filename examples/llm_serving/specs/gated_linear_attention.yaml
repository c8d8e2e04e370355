extends: gated_linear_attention
kernels:
  fla_naive:
    backend: torch
    forward: recurrent_kernels.fla_gla(q, k, v, g, initial_state, cu_seqlens)
    where: size > 0
    double_backward: none
