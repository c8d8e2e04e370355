inputs:
  x: {shape: any}
attrs:
  p: [2.0, 1.0, inf, -inf, 0.0, 3.0, 0.5, -1.0]
  axis: {axes_of: x}
  keepdim: [false, true]
dtypes: [float64, float32, float16, bfloat16, complex64]
reference: reference.reduction.vector_norm(x, p, axis, keepdim)
requires: length(x, axis) > 0 or 0 <= p < inf    # the other norms of nothing have no agreed value
tolerance: {keeps: [limits]}
grad: [x]
kernels:
  torch: torch.linalg.vector_norm(x, p, axis, keepdim)
  paddle:
    forward: paddle.linalg.vector_norm(x, p, axis, keepdim)
    double_backward: none
  jax: jax.numpy.linalg.vector_norm(x, ord=p, axis=bindings.jax.axes.axes(x, axis), keepdims=keepdim)
