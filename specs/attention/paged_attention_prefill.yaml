dims:
  B: [3, 1, 7]
  T: {max: 131}                   # queries of all sequences
  P: {max: 17}                    # pages in a row of the table, beyond those that T queries fill
  PAGE: [16, 1, 24]
  H: [2, 1]
  G: [1, 3]                       # query heads for each key head
  D: [8, 128]
alone: {T: 577, H: 259, G: 577, D: 259, B: 259, P: 259, PAGE: 259}
inputs:                           # the case's dtype is the cache's
  query: {shape: [T, H * G, D], dtype: {float8_e4m3fn: bfloat16}}
  cu_seqlens_q: {shape: [B + 1], holds: offsets(T)}
  seq_lens: {shape: [B], holds: lengths(T + P * PAGE, PAGE, least=np.diff(cu_seqlens_q))}
  block_table: {shape: [B, P + (T + PAGE - 1) // PAGE], holds: pages(block_table.size + 1, seq_lens, PAGE)}
  k_cache: &cache
    shape: reference.kv_cache.shape(block_table.size + 1, PAGE, H, D, kv_layout)
    holds: pool(block_table, seq_lens, 1 + kv_layout.index("N"))
  v_cache: *cache
attrs:
  is_causal: [true, false]
  scale: [None, 0.3]
  k_scale: [1.0, 0.375]
  v_scale: [1.0, 2.5]
  kv_layout: [NHD, HND]
dtypes: [float32, float16, bfloat16, float8_e4m3fn]
requires: dtype == "float8_e4m3fn" or k_scale == v_scale == 1
outputs:
  out: {dtype: {float8_e4m3fn: bfloat16}, ignore: reference.serving_attention.may_be_nan(out, query, k_cache)}
reference: >-
  reference.paged_attention.prefill(query, k_cache, v_cache, block_table, seq_lens, cu_seqlens_q, is_causal, scale,
  k_scale, v_scale, kv_layout)
cases:
  - {B: 3, T: 72, P: 2, H: 1, D: 80, cu_seqlens_q: {values: [0, 1, 71, 72]}, seq_lens: {values: [33, 70, 1]}}
kernels:
  torch: >-
    bindings.torch.paged_attention.prefill(query, k_cache, v_cache, block_table, seq_lens, cu_seqlens_q, is_causal,
    scale, k_scale, v_scale, kv_layout)
