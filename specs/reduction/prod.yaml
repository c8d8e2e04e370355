aliases: [paddle.Tensor.prod]
inputs:
  x: {shape: any, make: reference.reduction_inputs.with_moderate_product(x, axis)}
attrs:
  axis: {axes_of: x}
  keepdim: [false, true]
dtypes: [float64, float32, float16, bfloat16, complex64, int64]
reference: reference.reduction.product(x, axis, keepdim)
tolerance: {keeps: [limits]}
grad: [x]
kernels:
  torch: bindings.torch.reduction.over_axes(torch.prod, x, axis, keepdim)
  paddle:
    forward: paddle.prod(x, axis, keepdim)
    double_backward: none
  jax: jax.numpy.prod(x, bindings.jax.axes.axes(x, axis), keepdims=keepdim)
