extends: kimi_delta_attention
kernels:
  fla_naive:
    backend: torch
    forward: >-
      recurrent_kernels.fla_delta_rule("naive_recurrent_kda", (q, k, v, g, beta), initial_state, cu_seqlens, scale)
    where: size > 0
    double_backward: none
