aliases: [paddle.Tensor.take_along_axis]
dims:
  short: [0, 1]                   # whether the indices are shorter than x on the other axes
inputs:
  x: {shape: [..., D]}
  indices:
    shape: reference.indexing.along_shape(x, axis, N, short, broadcast)
    dtype: [int64, int32]
    index_into: length(x, axis)
attrs:
  axis: {axis_of: x}
  broadcast: [true, false]
dtypes: [float64, float32, float16, bfloat16, int64]
reference: reference.indexing.take_along_axis(x, indices, axis, broadcast)
tolerance: {accuracy: exact, keeps: [limits]}
cases:                            # x is broadcast too
  - {x: [1, 5], indices: [3, 4]}
  - {x: [5, 1, 3], indices: [4, 2, 1], axis: 0}
grad: [x]
kernels:
  torch: bindings.torch.indexing.take_along_axis(x, indices, axis, broadcast)
  paddle:
    forward: paddle.take_along_axis(x, indices, axis, broadcast)
    accepts: [negative_indices]
  jax:
    forward: jax.numpy.take_along_axis(x, indices, axis)
    accepts: [negative_indices]
