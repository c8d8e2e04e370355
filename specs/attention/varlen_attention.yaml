dims:
  B: [3, 1, 7]
  T: {max: 300}                   # queries of all sequences
  S: [0, 7, 200]                  # keys of all sequences; 0: each has as many as queries
  PADDED: [0, 1]                  # whether tokens may follow the last sequence
  H: [2, 1]
  G: [1, 3]                       # query heads for each key head
  D: [8, 64]
  V: [0, 24]                      # the width of a value; 0: that of a key
alone: {T: 577, H: 577, G: 577, D: 577, S: 577, V: 577, B: 577}
inputs:
  query: {shape: [T, H * G, D]}
  key: {shape: [S or T, H, D]}
  value: {shape: [S or T, H, V or D]}
  cu_seqlens_q: {shape: [B + 1], holds: offsets(T, padded=PADDED)}
  cu_seqlens_k:
    shape: [B + 1]
    dtype: int32
    make: reference.serving_attention.key_offsets(rng, B, S, PADDED) if S else cu_seqlens_q
attrs:
  is_causal: [true, false]
  scale: [None, 0.3]
dtypes: [float32, float16, bfloat16]
outputs:
  out:                            # kernels leave the rows after the last sequence unwritten
    ignore: >-
      (np.arange(T) >= cu_seqlens_q[-1])[:, None, None] | reference.serving_attention.may_be_nan(out, query, key)
reference: >-
  reference.serving_attention.varlen_attention(query, key, value, cu_seqlens_q, cu_seqlens_k, is_causal, scale)
cases:                            # an empty sequence, one with more queries than keys, one with no keys, and padding
  - {B: 4, T: 80, S: 90, D: 40, cu_seqlens_q: {values: [0, 3, 3, 73, 75]}, cu_seqlens_k: {values: [0, 67, 67, 83, 83]}}
  - {T: 67, H: 1, D: 128}
grad: [query, key, value]
kernels:
  torch:
    forward: >-
      bindings.torch.serving_attention.varlen_attention(query, key, value, cu_seqlens_q, cu_seqlens_k, is_causal, scale)
    double_backward: none
