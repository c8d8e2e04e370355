extends: mla_cache_append
kernels:
  sglang_torch:
    backend: torch
    forward: sglang_kernels.mla_cache_append(latent, rope, cache, slots)
    dtypes: [float32, float16, bfloat16]
    where: size > 0 and contiguous
