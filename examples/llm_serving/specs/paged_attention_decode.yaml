extends: paged_attention_decode
dims:
  D: [16, 128, 80]
kernels:
  vllm:
    backend: torch
    forward: >-
      vllm_kernels.paged_attention(
        query, (k_cache, v_cache), block_table, seq_lens, None, true, (scale, k_scale, v_scale), kv_layout)
    dtypes: [float16, bfloat16, float8_e4m3fn]
    where: size > 0 and contiguous
