dims:
  B: [1, 2]
  S: {max: 300}                   # keys
  L: [0, 1, 19]                   # queries; 0: as many as keys
  H: [2, 1]
  G: [1, 3]                       # query heads for each key head
  D: [8, 64]
alone: {B: 577, L: 577, H: 577, G: 577, D: 577}
inputs:
  query: {shape: [B, L or S, H * G, D]}
  key: {shape: [B, S, H, D]}
  value: {shape: [B, S, H, D]}
  sinks: {shape: [H * G], optional: true}
attrs:
  window: [3, 1, 64, None]
  window_counts_self: [true, false]   # true for a model's sliding_window, false for FlashAttention's window_left
  softcap: [2.0, 50.0, None]
  scale: [None, 0.3]
dtypes: [float32, float16, bfloat16]
outputs:
  out: {ignore: reference.serving_attention.may_be_nan(out, query, key)}
reference: >-
  reference.serving_attention.windowed_softcap_sink_attention(query, key, value, sinks, window, window_counts_self,
  softcap, scale)
cases:
  - {S: 1031, L: 1, window: None, sinks: {values: [7, 9]}}    # as heavy as all the keys, which a kernel splits
  - {S: 577, L: 19, H: 1, D: 40, window: 128}                 # the first tiles are hidden from every query
  - {S: 9, sinks: {values: [100, -100]}}
  - {S: 67, H: 1, D: 128}
grad: [query, key, value, sinks]
kernels:
  torch:
    forward: >-
      bindings.torch.serving_attention.windowed_softcap_sink_attention(query, key, value, sinks, window,
      window_counts_self, softcap, scale)
    double_backward: none
    accepts: [omitted_inputs]
