aliases: [paddle.Tensor.index_select]
inputs:
  x: {shape: [..., D]}
  index: {shape: [N], index_into: length(x, axis)}
attrs:
  axis: {axis_of: x, default: 0}
dtypes: [float64, float32, float16, bfloat16, int64]
reference: x.take(index, axis)
tolerance: exact
grad: [x]
kernels:
  torch: torch.index_select(x, axis, index)
  paddle:
    forward: paddle.index_select(x, index, axis)
    accepts: [negative_indices]
  jax:
    forward: jax.numpy.take(x, index, axis)
    accepts: [negative_indices]
