dims:
  T: {max: 4099}
  K: [2, 1, 8]
  E: [8, 1, 3, 60, 256]
alone: {E: 577}
inputs:
  topk_ids: {shape: [T, K], dtype: [int32, int64], holds: "experts(E, padding=-1)"}
attrs:
  block_size: [16, 1, 64, 48]
  keep_dropped: [false, true]     # ids of -1 get blocks of their own, as in SGLang
dtypes: [int32]
outputs:
  sorted_ids:
    dtype: int32
    invariant: reference.moe.in_slot_order(sorted_ids, expert_ids, padded_length, block_size)
  expert_ids: {dtype: int32, invariant: "expert_ids[: padded_length[0] // block_size]"}
  padded_length: {dtype: int32}
reference: reference.moe.align_block_size(topk_ids, E, block_size, keep_dropped)
kernels:
  torch: bindings.torch.moe.align_block_size(topk_ids, E, block_size, keep_dropped)
