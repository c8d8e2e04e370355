extends: causal_conv1d_update
kernels:
  transformers:
    backend: torch
    forward: >-
      recurrent_kernels.transformers_causal_conv1d_update(x, weight, bias, cache_indices, conv_states, activation)
    where: size > 0
    accuracy: native              # the convolution is rounded before the activation
  vllm:
    backend: torch
    forward: vllm_kernels.causal_conv1d_update(x, weight, bias, cache_indices, conv_states, activation)
    accepts: [omitted_inputs]
    where: size > 0 and contiguous and not SPARE
