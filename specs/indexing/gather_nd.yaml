aliases: [paddle.Tensor.gather_nd]
dims:
  R: [2, 1, 3, 0]                 # axes that have coordinates
  S: [1, 0, 2]                    # axes that are taken whole
inputs:
  x: {shape: "(V, 3, 2)[:R] + (D, 2)[:S]"}
  index:
    shape: [..., R]
    dtype: [int64, int32]
    index_into: length(x, tuple(range(R)))
    make: reference.indexing.coordinates(index, x.shape[:R])
dtypes: [float64, float32, float16, bfloat16, int64]
reference: reference.indexing.gather_nd(x, index)
requires: x.ndim > 0
tolerance: {accuracy: exact, keeps: [limits]}
grad: [x]
kernels:
  torch:
    forward: bindings.torch.indexing.gather_nd(x, index)
    accepts: [negative_indices]
  paddle:
    forward: paddle.gather_nd(x, index)
    accepts: [negative_indices]
  jax:
    forward: x[bindings.jax.indexing.coordinates(index)]
    accepts: [negative_indices]
    where: R > 0                  # no arrays in a subscript, so no shape for the result
