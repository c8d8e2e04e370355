dims:
  T: {max: 300}                   # tokens
  N: {min: 1, max: 67}            # pages
  PAGE: [16, 1, 24]
  H: [2, 1, 5]
  D: [8, 128, 5]
alone: {T: 577, H: 259, D: 577, N: 577, PAGE: 259}
inputs:                           # the case's dtype is the cache's
  key: &new {shape: [T, H, D], dtype: {float8_e4m3fn: bfloat16}}
  value: *new
  k_cache: &cache {shape: reference.kv_cache.shape(N, PAGE, H, D, kv_layout)}
  v_cache: *cache
  slots: {shape: [T], dtype: int64, holds: slots(N * PAGE)}
attrs:                            # No bfloat16 over 0.013 or 1.701 is near a tie in fp8, so a reciprocal rounds alike.
  k_scale: [1.0, 0.013]
  v_scale: [1.0, 1.701]
  kv_layout: [NHD, HND]
dtypes: [float32, float16, bfloat16, float8_e4m3fn]
requires: dtype == "float8_e4m3fn" or k_scale == v_scale == 1
outputs:
  new_k_cache: {in_place: k_cache, state: true}
  new_v_cache: {in_place: v_cache, state: true}
reference: >-
  (reference.kv_cache.append(k_cache, key, slots, k_scale, kv_layout, dtype),
  reference.kv_cache.append(v_cache, value, slots, v_scale, kv_layout, dtype))
tolerance: exact
large:                            # Llama 3 8B
  - {T: 2048, N: 256, PAGE: 16, H: 8, D: 128}
kernels:
  torch: bindings.torch.kv_cache.append(key, value, k_cache, v_cache, slots, k_scale, v_scale, kv_layout)
