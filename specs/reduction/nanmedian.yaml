inputs:
  x: {shape: any, make: reference.reduction_inputs.with_gaps(rng, x, axis)}
attrs:
  axis: {axes_of: x}
  keepdim: [false, true]
  mode: [avg, min]
dtypes: [float64, float32, float16, bfloat16]
reference: reference.reduction.median(x, axis, keepdim, mode, skip_nan=true)
tolerance: {keeps: [limits]}
grad: [x]
kernels:
  torch:
    forward: bindings.torch.reduction.median(torch.nanmedian, x, axis, keepdim, mode)
    where: length(x, axis) > 0 or axis is None     # it refuses an empty axis
  torch_indices:                  # the lower median comes with an index
    backend: torch
    forward: bindings.torch.reduction.median_by_index(torch.nanmedian, x, axis, keepdim, mode)
    backward: none
    where: &has_index mode == "min" and isinstance(axis, int) and ndim > 0 and size > 0
  paddle:
    forward: bindings.paddle.reduction.nanmedian(x, axis, keepdim, mode)
    double_backward: none
  paddle_indices:
    backend: paddle
    forward: bindings.paddle.reduction.median_by_index(paddle.nanmedian, x, axis, keepdim, mode)
    backward: none
    where: *has_index
  jax:
    forward: jax.numpy.nanmedian(x, bindings.jax.axes.axes(x, axis), keepdims=keepdim)
