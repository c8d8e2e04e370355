extends: causal_conv1d
kernels:
  transformers:
    backend: torch
    forward: >-
      recurrent_kernels.transformers_causal_conv1d(
        x, weight, bias, cu_seqlens, cache_indices, has_initial_state, conv_states, activation)
    accuracy: native              # the convolution is rounded before the activation
    backward: none                # its state is written in place
  vllm:
    backend: torch
    forward: >-
      vllm_kernels.causal_conv1d(x, weight, bias, conv_states, cu_seqlens, cache_indices, has_initial_state, activation)
    accepts: [omitted_inputs]
    backward: none
    where: size > 0 and contiguous and not SPARE
