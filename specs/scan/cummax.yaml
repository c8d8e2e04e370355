inputs:
  x: {shape: any}
attrs:
  axis: {axis_of: x, flatten: true}
  index_dtype: {dtypes: [int64, int32]}
dtypes: [float64, float32, float16, bfloat16, int64]
outputs:
  out:
  indices: {dtype: index_dtype, invariant: reference.scan.chosen_so_far(x, indices, axis)}
reference: reference.scan.cummax(x, axis)
branch: (reference.scan.chosen_so_far(x, indices, axis), indices)
tolerance: exact
grad: [x]
kernels:
  torch: torch.cummax(x, axis)
  paddle:
    forward: paddle.cummax(x, axis, index_dtype)
    double_backward: none
    accepts: [axis_none]
  jax:
    forward: bindings.jax.scan.cummax(x, axis)
    accepts: [axis_none]
    # It shares a gradient among ties, which no index describes.
    where: not grad or dtype == "float64" and values in ("normal", "positive", "negative")
