aliases: [paddle.Tensor.mean]
inputs:
  x: {shape: any}
attrs:
  axis: {axes_of: x}
  keepdim: [false, true]
dtypes: [float64, float32, float16, bfloat16]
reference: reference.reduction.mean(x, axis, keepdim)
tolerance: {keeps: [limits]}
grad: [x]
kernels:
  torch: torch.mean(x, axis, keepdim)
  paddle: paddle.mean(x, axis, keepdim)
  jax: jax.numpy.mean(x, bindings.jax.axes.axes(x, axis), keepdims=keepdim)
