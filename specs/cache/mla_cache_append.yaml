dims:
  T: {max: 300}                   # tokens
  N: {min: 1, max: 33}            # pages
  PAGE: [16, 1, 64]
  C: [24, 512]                    # the width of the latent
  R: [8, 64]                      # and of the rotary part
alone: {T: 577, C: 577, R: 577, N: 259, PAGE: 259}
inputs:                           # the case's dtype is the cache's; mla_cache_append_packed has rows of mixed types
  latent: {shape: [T, C], dtype: {float8_e4m3fn: bfloat16}}
  rope: {shape: [T, R], dtype: {float8_e4m3fn: bfloat16}}
  cache: {shape: [N, PAGE, C + R]}
  slots: {shape: [T], dtype: int64, holds: slots(N * PAGE)}
attrs:                            # No bfloat16 over 0.013 is near a tie in fp8, so a reciprocal rounds alike.
  scale: [1.0, 0.013]
dtypes: [float32, float16, bfloat16, float8_e4m3fn]
requires: dtype == "float8_e4m3fn" or scale == 1
outputs:
  new_cache: {in_place: cache, state: true}
reference: reference.kv_cache.mla_append(cache, latent, rope, slots, scale, dtype)
tolerance: exact
kernels:
  torch: bindings.torch.kv_cache.mla_append(latent, rope, cache, slots, scale)
