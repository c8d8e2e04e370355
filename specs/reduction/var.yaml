inputs:
  x: {shape: any}
attrs:
  axis: {axes_of: x}
  correction: [1, 0, 0.5]
  keepdim: [false, true]
dtypes: [float64, float32, float16, bfloat16]
reference: reference.reduction.variance(x, axis, correction, keepdim)
grad: [x]
kernels:
  torch: torch.var(x, axis, correction=correction, keepdim=keepdim)
  paddle: paddle.var(x, axis, keepdim=keepdim, correction=correction)
  jax: jax.numpy.var(x, bindings.jax.axes.axes(x, axis), correction=correction, keepdims=keepdim)
