aliases: [causal_conv1d_fn]
dims:
  T: {max: 600}                   # tokens, of all the sequences
  B: [3, 1, 6]
  D: [8, 67, 1, 260]
  W: [4, 2, 3, 7]
  SPARE: [0, 1]                   # vLLM keeps W - 1 inputs as the state, and fla W
alone: {D: 577, W: 577, B: 577}
inputs:
  x: {shape: [T, D]}
  weight: {shape: [D, W]}
  bias: {shape: [D], optional: true}
  cu_seqlens: {shape: [B + 1], holds: offsets(T)}
  cache_indices: {shape: [B], holds: slots(B + 2)}
  has_initial_state: {shape: [B], dtype: bool}
  conv_states:
    shape: [B + 2, D, W - 1 + SPARE]
    make: reference.recurrent.with_garbage(conv_states, cache_indices, has_initial_state)
attrs:
  activation: [silu, None]
dtypes: [float32, float16, bfloat16]
outputs:
  out: {ignore: "np.repeat(cache_indices < 0, np.diff(cu_seqlens))[:, None]"}
  new_states: {in_place: conv_states, state: true, grad: false}
reference: >-
  reference.recurrent.causal_conv1d(
    x, weight, bias, cu_seqlens, cache_indices, has_initial_state, conv_states, activation)
tolerance: {new_states: exact}
steps:
  along: T
  carry:
    has_initial_state: has_initial_state | (np.diff(cu_seqlens) > 0)
grad: [x, weight, bias]
kernels:
  torch:
    forward: >-
      bindings.torch.recurrent.causal_conv1d(
        x, weight, bias, cu_seqlens, cache_indices, has_initial_state, conv_states, activation)
    double_backward: none
    accepts: [omitted_inputs]
