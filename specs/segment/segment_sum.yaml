aliases: [paddle.incubate.segment_sum]
dims:
  K: {min: 1}                     # groups, of which some may have no rows
inputs:
  data: {shape: [N, ...]}
  segment_ids: {shape: [N], index_into: K, dtype: [int64, int32], make: np.sort(segment_ids)}
dtypes: [float64, float32, float16, bfloat16, int64]
reference: reference.segment.segment(data, segment_ids, "sum")
tolerance: {keeps: [limits]}
grad: [data]
kernels:
  torch: bindings.torch.segment.segment(data, segment_ids, "sum")
  paddle:
    forward: paddle.geometric.segment_sum(data, segment_ids)
    double_backward: none
  jax: bindings.jax.segment.segment(jax.ops.segment_sum, data, segment_ids)
