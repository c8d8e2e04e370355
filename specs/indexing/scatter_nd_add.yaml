dims:
  R: [2, 1, 3, 0]                 # axes that have coordinates
  S: [1, 0, 2]                    # axes that are updated whole
inputs:
  x: {shape: "(V, 3, 2)[:R] + (D, 2)[:S]"}
  index:
    shape: [..., R]
    dtype: [int64, int32]
    index_into: length(x, tuple(range(R)))
    make: reference.indexing.coordinates(index, x.shape[:R])
  updates: {shape: "index.shape[:-1] + x.shape[R:]"}
dtypes: [float64, float32, float16, bfloat16, int64]
reference: reference.scatters.scatter_nd_add(x, index, updates)
requires: x.ndim > 0
tolerance: {keeps: [limits]}
grad: [x, updates]
kernels:
  torch:
    forward: bindings.torch.indexing.scatter_nd_add(x, index, updates)
    accepts: [negative_indices]
  paddle:
    forward: paddle.scatter_nd_add(x, index, updates)
    double_backward: none
    accepts: [negative_indices]
  jax:
    forward: x.at[bindings.jax.indexing.coordinates(index)].add(updates)
    accepts: [negative_indices]
    where: R > 0                  # no arrays in a subscript, so no axes for the updates
