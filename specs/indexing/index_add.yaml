inputs:
  x: {shape: [..., D]}
  index: {shape: [N], index_into: length(x, axis)}
  source: {shape: reference.arrays.with_length(x, axis, N)}
attrs:
  axis: {axis_of: x, default: 0}
  alpha: [1, -2, 0.5]             # powers of two, so that a kernel may round the product
requires: reference.creation.holds(dtype, alpha)
dtypes: [float64, float32, float16, bfloat16, int64]
reference: reference.scatters.index_add(x, index, alpha * source, axis)
tolerance: {keeps: [limits]}
grad: [x, source]
kernels:
  torch: torch.index_add(x, axis, index, source, alpha=alpha)
  paddle:
    forward: paddle.index_add(x, index, axis, source, alpha)
    accepts: [negative_indices]
  jax:
    forward: bindings.jax.indexing.index_add(x, index, source, axis)
    accepts: [negative_indices]
