extends: mla_cache_append_packed
kernels:
  sglang:
    backend: torch
    forward: sglang_kernels.mla_cache_append_packed(latent, rope, cache, slots, ue8m0)
    where: size > 0
