dims:
  B: {max: 9}
  P: {max: 67}                    # pages in a row of the table
  PAGE: [16, 1, 64]
  Q: [1, 2]                       # queries of each sequence
  H: [4, 1, 32]                   # with one head, half of the logits tie at zero
  D: [16, 128]
alone: {B: 259, Q: 577, H: 577, D: 577, P: 259, PAGE: 259}
inputs:                           # a kernel takes either `keys` and `key_scales`, or both in the bytes of `packed`
  query: {shape: [B, Q, H, D]}
  head_weights: {shape: [B, Q, H], dtype: float32}
  seq_lens: {shape: [B], holds: lengths(P * PAGE, PAGE)}
  block_table: {shape: [B, P], holds: pages(B * P + 1, seq_lens, PAGE)}
  keys: {shape: [B * P + 1, PAGE, D], dtype: float8_e4m3fn, holds: pool(block_table, seq_lens)}
  key_scales: {shape: [B * P + 1, PAGE], dtype: float32, range: [0.001, 4], holds: pool(block_table, seq_lens)}
  packed: {dtype: uint8, make: reference.kv_cache.indexer_pages(keys, key_scales)}
attrs:
  k: [16, 1, 200, 2048]
dtypes: [float8_e4m3fn, bfloat16]
outputs:
  logits: {dtype: float32}
  indices: {dtype: int32, invariant: reference.paged_attention.selection(logits, indices, seq_lens)}
reference: >-
  reference.paged_attention.sparse_indexer_topk(query, head_weights, keys, key_scales, block_table, seq_lens, k)
cases:
  - {B: 2, P: 67, PAGE: 64, H: 1, k: 2048}
kernels:
  torch: bindings.torch.paged_attention.sparse_indexer_topk(query, head_weights, packed, block_table, seq_lens, k)
