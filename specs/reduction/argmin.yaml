inputs:
  x: {shape: any}
attrs:
  axis: {axis_of: x, flatten: true}
  keepdim: [false, true]
  index_dtype: {dtypes: [int64, int32]}
dtypes: [float64, float32, float16, bfloat16, int64, int32]
outputs:
  out: {dtype: index_dtype}
reference: reference.reduction.argmin(x, axis, keepdim)
raises: length(x, axis) == 0
tolerance: exact
kernels:
  torch:
    forward: torch.argmin(x, axis, keepdim)
    accepts: [axis_none]
  paddle:
    forward: paddle.argmin(x, axis, keepdim, index_dtype)
    accepts: [axis_none]
  jax:
    forward: jax.numpy.argmin(x, bindings.jax.axes.axes(x, axis), keepdims=keepdim)
    accepts: [axis_none]
