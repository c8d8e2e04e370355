dims:
  B: {max: 17}
  P: {max: 67}                    # pages in a row of the table
  PAGE: [16, 1, 48]
  H: [2, 1]
  G: [3, 1, 8]                    # query heads for each key head
  D: [8, 128, 80]
alone: {B: 259, H: 259, G: 577, D: 259, P: 259, PAGE: 259}
inputs:                           # the case's dtype is the cache's
  query: {shape: [B, H * G, D], dtype: {float8_e4m3fn: bfloat16}}
  seq_lens: {shape: [B], holds: lengths(P * PAGE, PAGE)}
  block_table: {shape: [B, P], holds: pages(B * P + 1, seq_lens, PAGE)}
  k_cache: &cache
    shape: reference.kv_cache.shape(B * P + 1, PAGE, H, D, kv_layout)
    holds: pool(block_table, seq_lens, 1 + kv_layout.index("N"))
  v_cache: *cache
attrs:
  scale: [None, 0.3]
  k_scale: [1.0, 0.375]
  v_scale: [1.0, 2.5]
  kv_layout: [NHD, HND]
dtypes: [float32, float16, bfloat16, float8_e4m3fn]
requires: dtype == "float8_e4m3fn" or k_scale == v_scale == 1
outputs:
  out: {dtype: {float8_e4m3fn: bfloat16}, ignore: reference.serving_attention.may_be_nan(out, query, k_cache)}
reference: >-
  reference.paged_attention.decode(query, k_cache, v_cache, block_table, seq_lens, scale, k_scale, v_scale, kv_layout)
cases:
  - {B: 17, P: 2, G: 7, H: 1}     # lengths of 0, 1, a page and one past it
large:                            # Llama 3 8B
  - {B: 4, P: 64, PAGE: 16, H: 8, G: 4, D: 128}
kernels:
  torch: >-
    bindings.torch.paged_attention.decode(query, k_cache, v_cache, block_table, seq_lens, scale, k_scale, v_scale,
    kv_layout)
