inputs:
  x: {shape: any}
attrs:
  axis: {axes_of: x}
  correction: [1, 0, 0.5]
  keepdim: [false, true]
dtypes: [float64, float32, float16, bfloat16]
reference: reference.reduction.deviation(x, axis, correction, keepdim)
grad: [x]
kernels:
  torch: torch.std(x, axis, correction=correction, keepdim=keepdim)
  paddle:
    forward: paddle.std(x, axis, correction == 1, keepdim)
    where: correction in (0, 1)
  jax: jax.numpy.std(x, bindings.jax.axes.axes(x, axis), correction=correction, keepdims=keepdim)
