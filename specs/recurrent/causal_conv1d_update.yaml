dims:
  B: {max: 130}
  D: {max: 600}
  T: [1, 2, 5]                    # new tokens of each sequence
  W: [4, 2, 3, 7]
  SPARE: [0, 1]                   # vLLM keeps W - 1 inputs as the state, and fla W
alone: {B: 577, T: 577, W: 577}
inputs:
  x: {shape: [B, D, T]}
  weight: {shape: [D, W]}
  bias: {shape: [D], optional: true}
  cache_indices: {shape: [B], holds: slots(B + 2)}
  conv_states: {shape: [B + 2, D, W - 1 + SPARE]}
attrs:
  activation: [silu, None]
dtypes: [float32, float16, bfloat16]
outputs:
  out: {ignore: "cache_indices[:, None, None] < 0"}
  new_states: {in_place: conv_states, state: true}
reference: reference.recurrent.causal_conv1d_update(x, weight, bias, cache_indices, conv_states, activation)
tolerance: {new_states: exact}
steps: {along: T}
kernels:
  torch:
    forward: bindings.torch.recurrent.causal_conv1d_update(x, weight, bias, cache_indices, conv_states, activation)
    accepts: [omitted_inputs]
