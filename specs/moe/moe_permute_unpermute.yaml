dims:
  T: {max: 300}
  K: [2, 1, 8]
  E: [8, 3, 60]
  D: {max: 1100}
alone: {T: 577, E: 577}
inputs:
  x: {shape: [T, D]}
  topk_ids: {shape: [T, K], holds: "experts(E, padding=-1)"}
  topk_weights: {shape: [T, K], dtype: float32}
  y: {shape: [T * K, D], make: "reference.moe.unread_from((topk_ids >= 0).sum(), y)"}    # the experts' results
dtypes: [float32, float16, bfloat16]
outputs:
  permuted: {ignore: "reference.moe.rows_from(offsets[-1], permuted)"}
  offsets: {dtype: int32}
  combined:
reference: reference.moe.permute_unpermute(x, y, topk_weights, topk_ids, E)
tolerance:
  permuted: exact
cases:
  - {T: 9, K: 8, E: 60, D: 67, values: positive}    # a sum over K that 16 bits cannot hold
grad: [x, y, topk_weights]
kernels:
  torch:
    forward: bindings.torch.moe.permute_unpermute(x, y, topk_weights, topk_ids, E)
    double_backward: none
