extends: mamba2_chunk_scan
kernels:
  transformers:
    backend: torch
    forward: >-
      recurrent_kernels.transformers_chunk_scan(
        x, dt, A, B, C, initial_state, cu_seqlens,
        chunk_size=chunk_size, D=D, dt_bias=dt_bias, dt_softplus=dt_softplus, dt_limit=dt_limit)
    # Under strong decay, the gradient of A is lost in a difference of running sums.
    where: size > 0 and D.ndim == 1 and not (grad and DECAY == 1)
    accuracy: native              # the time step is rounded
    double_backward: none
  vllm:
    backend: torch
    forward: >-
      vllm_kernels.mamba2_chunk_scan(
        (x, dt, A, B, C), initial_state, cu_seqlens, chunk_size,
        D=D, z=z, dt_bias=dt_bias, dt_softplus=dt_softplus, dt_limit=dt_limit)
    dtypes: [bfloat16]
    backward: none
    where: size > 0 and contiguous
