inputs:
  x: {shape: [..., D]}
  index: {shape: [N], index_into: length(x, axis)}
  source: {shape: reference.arrays.with_length(x, axis, N)}
attrs:
  axis: {axis_of: x, default: 0}
dtypes: [float64, float32, float16, bfloat16, int64]
reference: reference.scatters.index_add(x, index, source, axis)
accumulates: reference.indexing.repeats(index) + 1
tolerance: {keeps: [limits]}
grad: [x, source]
kernels:
  torch: torch.index_add(x, axis, index, source)
  paddle:
    forward: paddle.index_add(x, index, axis, source)
    accepts: [negative_indices]
  jax:
    forward: bindings.jax.indexing.index_add(x, index, source, axis)
    accepts: [negative_indices]
