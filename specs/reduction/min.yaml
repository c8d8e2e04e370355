aliases: [paddle.Tensor.min]
inputs:
  x: {shape: any}
attrs:
  axis: {axes_of: x}
  keepdim: [false, true]
dtypes: [float64, float32, float16, bfloat16, int64, int32]
reference: reference.reduction.smallest(x, axis, keepdim)
raises: length(x, axis) == 0
tolerance: exact
grad: [x]
kernels:
  torch: torch.amin(x, bindings.torch.axes.dims(x, axis), keepdim)
  paddle:
    forward: paddle.min(x, axis, keepdim)
    double_backward: none
  jax: jax.numpy.min(x, bindings.jax.axes.axes(x, axis), keepdims=keepdim)
