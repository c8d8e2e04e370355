dims:
  T: {max: 1100}                  # tokens
  H: [2, 1]
  G: [1, 3]                       # query heads for each key head
  R: [16, 64, 10, 128]            # features that are turned
  KEPT: [0, 6]                    # trailing features that are not
  P: [140_000, 300, 1_100_000]    # positions. Short ones have the tightest budget, as an angle's error grows with it
alone: {H: 577, G: 577, R: 578, KEPT: 578}
inputs:
  query: {shape: [T, H * G, R + KEPT]}
  key: {shape: [T, H, R + KEPT]}
  positions: {shape: [T], index_into: P}
attrs:
  rope_type: [llama3, yarn]
  theta: [500_000.0, 10_000.0]
  factor: [8.0, 40.0]
  original_context: [8192, 128]   # the shorter puts the first pair inside YaRN's band
  turns: [[1.0, 4.0], [1.0, 32.0], [2.0, 16.0]]   # low_freq_factor and high_freq_factor, or beta_slow and beta_fast
  truncate: [true, false]
  attention_factor: [None, 0.875]
  interleaved: [false, true]
dtypes: [float32, float16, bfloat16]
outputs:
  new_query: {in_place: query}
  new_key: {in_place: key}
reference: >-
  reference.position.scaled_rope(query, key, positions, R, rope_type, theta, factor, original_context, turns, truncate,
  attention_factor, interleaved)
cases:                            # gpt-oss
  - {T: 9, R: 64, rope_type: yarn, theta: 150_000.0, factor: 32.0, original_context: 4096, turns: [1.0, 32.0],
     truncate: false}
large:                            # Llama 3.1 8B
  - {T: 8192, H: 8, G: 4, R: 128}
grad: [query, key]
kernels:
  torch:
    forward: >-
      bindings.torch.position.scaled_rope(query, key, positions, R, rope_type, theta, factor, original_context, turns,
      truncate, attention_factor, interleaved)
    double_backward: none
