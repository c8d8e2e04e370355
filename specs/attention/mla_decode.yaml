dims:
  B: {max: 5}
  P: {max: 33}                    # pages in a row of the table
  PAGE: [16, 1, 64]
  H: [3, 1, 16]
  C: [32, 512]                    # the width of the latent, which is 8 times that of the rotary part
alone: {B: 259, H: 577, P: 259, PAGE: 259}
inputs:                           # the case's dtype is the cache's
  q_latent: {shape: [B, H, C], dtype: {float8_e4m3fn: bfloat16}}
  q_rope: {shape: [B, H, C // 8], dtype: {float8_e4m3fn: bfloat16}}
  seq_lens: {shape: [B], holds: lengths(P * PAGE, PAGE)}
  block_table: {shape: [B, P], holds: pages(B * P + 1, seq_lens, PAGE)}
  cache: {shape: [B * P + 1, PAGE, C + C // 8], holds: pool(block_table, seq_lens)}
attrs:
  scale: [0.1352, 0.0722]         # DeepSeek's, with YaRN and without. It comes from a head's width before absorption
  kv_scale: [1.0, 0.375]
  log2: [false, true]             # true in FlashInfer
dtypes: [float32, float16, bfloat16, float8_e4m3fn]
requires: dtype == "float8_e4m3fn" or kv_scale == 1
outputs:
  out: {dtype: {float8_e4m3fn: bfloat16}, ignore: reference.serving_attention.may_be_nan(out, q_latent, q_rope, cache)}
  lse: {dtype: float32}
reference: reference.paged_attention.mla_decode(q_latent, q_rope, cache, block_table, seq_lens, scale, kv_scale, log2)
cases:                            # short sequences beside a long one, so that most of their splits are empty
  - {B: 3, P: 33, seq_lens: {values: [1, 527, 0]}}
large:                            # DeepSeek V3
  - {B: 4, P: 32, PAGE: 64, H: 128, C: 512}
kernels:
  torch: >-
    bindings.torch.paged_attention.mla_decode(q_latent, q_rope, cache, block_table, seq_lens, scale, kv_scale, log2)
