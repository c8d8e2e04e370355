extends: selective_state_update
kernels:
  transformers:
    backend: torch
    forward: >-
      recurrent_kernels.transformers_state_update(
        x, dt, (A, B, C, D), z, state_indices, state, dt_bias=dt_bias, dt_softplus=dt_softplus)
    where: size > 0 and T == 1 and contiguous
    accuracy: native              # composed of several kernels, with a rounding after each
  vllm:
    backend: torch
    forward: vllm_kernels.selective_state_update(x, dt, (A, B, C, D), z, dt_bias, state_indices, state, dt_softplus)
    accepts: [omitted_inputs]
    where: size > 0 and T == 1
