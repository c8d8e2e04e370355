extends: kv_cache_append
kernels:
  vllm:
    backend: torch
    forward: vllm_kernels.kv_cache_append(key, value, k_cache, v_cache, slots, k_scale, v_scale)
    where: size > 0 and contiguous
