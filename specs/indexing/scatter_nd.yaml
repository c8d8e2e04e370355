dims:
  R: [2, 1, 3]                    # axes that have coordinates
  S: [1, 0, 2]                    # axes that are updated whole
  V: {max: 16411}                 # only the output has it, so the sweep cannot see its cost
inputs:
  index:
    shape: [..., R]
    dtype: [int64, int32]
    index_into: int(np.prod(shape[:R]))
    make: reference.indexing.coordinates(index, (V, 3, 2)[:R])
  updates: {shape: "index.shape[:-1] + (D, 2)[:S]"}
attrs:
  shape: {values: "[(V, 3, 2)[:R] + (D, 2)[:S]]"}
dtypes: [float64, float32, float16, bfloat16, int64]
reference: reference.scatters.scatter_nd(index, updates, shape)
tolerance: {keeps: [limits]}
grad: [updates]
kernels:
  torch:
    forward: bindings.torch.indexing.scatter_nd_add(updates.new_zeros(shape), index, updates)
    accepts: [negative_indices]
  paddle:
    forward: paddle.scatter_nd(index, updates, shape)
    double_backward: none
    accepts: [negative_indices]
