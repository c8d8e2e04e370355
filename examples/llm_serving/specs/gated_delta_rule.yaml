extends: gated_delta_rule
kernels:
  fla_naive:
    backend: torch
    forward: >-
      recurrent_kernels.fla_delta_rule(
        "naive_recurrent_gated_delta_rule", (q, k, v, g, beta), initial_state, cu_seqlens, scale)
    where: size > 0 and G == 1
    double_backward: none
  fla_naive_chunks:
    backend: torch
    forward: >-
      recurrent_kernels.fla_delta_rule(
        "naive_chunk_gated_delta_rule", (q, k, v, g, beta), initial_state, cu_seqlens, scale)
    where: size > 0 and G == 1 and DECAY in (0, 2)    # it subtracts running sums of the gates, which must be mild
    backward: none
