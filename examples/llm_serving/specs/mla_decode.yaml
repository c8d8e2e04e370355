extends: mla_decode
dims:
  H: [3, 16]
  C: [512]
kernels:
  vllm:
    backend: torch
    forward: vllm_kernels.mla_decode((q_latent, q_rope), cache, block_table, seq_lens, scale, kv_scale)
    dtypes: [float16, bfloat16, float8_e4m3fn]
    where: size > 0 and contiguous
