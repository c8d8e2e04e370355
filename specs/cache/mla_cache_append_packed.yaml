dims:
  T: {max: 131}                   # tokens
  N: {min: 1, max: 9}             # pages
  PAGE: [4, 1, 64]
  C: [512, 128]                   # the width of the latent
  R: [64]                         # and of the rotary part
alone: {T: 259, PAGE: 259}
inputs:                           # DeepSeek V3.2's rows of 656 bytes, which vLLM calls fp8_ds_mla
  latent: {shape: [T, C], make: reference.kv_cache.packable(latent)}
  rope: {shape: [T, R], make: reference.kv_cache.packable(rope)}
  cache: {shape: [N, PAGE, C + C // 32 + 2 * R], dtype: uint8}
  slots: {shape: [T], dtype: int64, holds: slots(N * PAGE)}
attrs:
  ue8m0: [false, true]            # scales that are powers of two
dtypes: [bfloat16]
outputs:
  new_cache: {in_place: cache, state: true, invariant: reference.kv_cache.settled(new_cache, latent, slots, ue8m0)}
reference: reference.kv_cache.mla_append_packed(cache, latent, rope, slots, ue8m0)
tolerance: exact
kernels:
  torch: bindings.torch.kv_cache.mla_append_packed(latent, rope, cache, slots, ue8m0)
