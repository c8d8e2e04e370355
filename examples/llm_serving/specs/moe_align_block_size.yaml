extends: moe_align_block_size
dims:
  T: {max: 32}
attrs:
  keep_dropped: [true]
kernels:
  sglang:
    backend: torch
    forward: sglang_kernels.moe_align_block_size(topk_ids, E, block_size)
    where: 0 < size <= 64 and contiguous
