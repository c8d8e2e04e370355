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
  fla_chunks:
    backend: torch
    forward: >-
      recurrent_kernels.fla_triton(
        "chunk_gated_delta_rule", (q, k, v, g, beta), cu_seqlens, scale=scale, initial_state=initial_state,
        state_v_first=state_v_first, use_qk_l2norm_in_kernel=use_qk_l2norm)
    dtypes: [bfloat16]
    accepts: [omitted_inputs]
    accuracy: native              # each chunk's state is held in 16 bits
    double_backward: none
    where: size > 0 and DECAY in (0, 2)   # it subtracts running sums of the gates, which must be mild
  fla_recurrent:
    backend: torch
    forward: >-
      recurrent_kernels.fla_triton(
        "fused_recurrent_gated_delta_rule", (q, k, v, g, beta), cu_seqlens, scale=scale, initial_state=initial_state,
        state_v_first=state_v_first, use_qk_l2norm_in_kernel=use_qk_l2norm)
    accepts: [omitted_inputs]
    backward: none
    where: size > 0
