aliases: [paddle.Tensor.max]
inputs:
  x: {shape: any}
attrs:
  axis: {axes_of: x}
  keepdim: [false, true]
dtypes: [float64, float32, float16, bfloat16, int64, int32]
reference: reference.reduction.largest(x, axis, keepdim)
raises: length(x, axis) == 0
tolerance: exact
grad: [x]
kernels:
  torch: torch.amax(x, bindings.torch.axes.dims(x, axis), keepdim)
  paddle:
    forward: paddle.max(x, axis, keepdim)
    double_backward: none
  jax: jax.numpy.max(x, bindings.jax.axes.axes(x, axis), keepdims=keepdim)
