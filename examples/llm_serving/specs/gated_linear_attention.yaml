extends: gated_linear_attention
dims:
  V: [16, 12]                     # the chunked backward does not compile for 8 or fewer
kernels:
  fla_naive:
    backend: torch
    forward: recurrent_kernels.fla_gla(q, k, v, g, initial_state, cu_seqlens)
    where: size > 0
    double_backward: none
  fla_chunks:
    backend: torch
    forward: >-
      recurrent_kernels.fla_triton(
        "chunk_gla", (q, k, v, g), cu_seqlens, scale=scale, initial_state=initial_state,
        state_v_first=state_v_first)
    dtypes: [bfloat16]
    accepts: [omitted_inputs]
    accuracy: native              # each chunk's state is held in 16 bits
    double_backward: none
    where: size > 0 and DECAY in (0, 2)   # it subtracts running sums of the gates, which must be mild
  fla_recurrent:
    backend: torch
    forward: >-
      recurrent_kernels.fla_triton(
        "fused_recurrent_gla", (q, k, v, g), cu_seqlens, scale=scale, initial_state=initial_state,
        state_v_first=state_v_first)
    accepts: [omitted_inputs]
    backward: none
    where: size > 0
