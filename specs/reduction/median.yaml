inputs:
  x: {shape: any}
attrs:
  axis: {axis_of: x, flatten: true}
  keepdim: [false, true]
  mode: [avg, min]
dtypes: [float64, float32, float16, bfloat16, int32]
reference: reference.reduction.median(x, axis, keepdim, mode)
requires: length(x, axis) > 0 or mode == "avg" or dtype != "int32"    # NaN is no integer
tolerance: {keeps: [limits]}
cases:                            # an even length takes a mean of two, which may overflow
  - {x: [132, 6]}
grad: [x]
kernels:
  torch:
    forward: bindings.torch.reduction.median(torch.median, x, axis, keepdim, mode)
    where: length(x, axis) > 0 or axis is None and dtype != "int32"   # it refuses an empty axis, and has no integer NaN
    accepts: [axis_none]
  torch_indices:                  # the lower median comes with an index
    backend: torch
    forward: bindings.torch.reduction.median_by_index(torch.median, x, axis, keepdim, mode)
    backward: none
    where: &has_index mode == "min" and isinstance(axis, int) and ndim > 0 and size > 0
  paddle:
    forward: bindings.paddle.reduction.median(x, axis, keepdim, mode)
    double_backward: none
    accepts: [axis_none]
  paddle_indices:
    backend: paddle
    forward: bindings.paddle.reduction.median_by_index(paddle.median, x, axis, keepdim, mode)
    backward: none
    where: *has_index
  jax:
    forward: jax.numpy.median(x, bindings.jax.axes.axes(x, axis), keepdims=keepdim)
    accepts: [axis_none]
