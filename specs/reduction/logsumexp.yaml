inputs:
  x: {shape: any}
attrs:
  axis: {axes_of: x}
  keepdim: [false, true]
dtypes: [float64, float32, float16, bfloat16]
reference: reference.reduction.logsumexp(x, axis, keepdim)
tolerance: {keeps: [limits]}
grad: [x]
kernels:
  torch: torch.logsumexp(x, bindings.torch.axes.dims(x, axis), keepdim)
  paddle:
    forward: bindings.paddle.reduction.logsumexp(x, axis, keepdim)
    double_backward: none
  jax: jax.nn.logsumexp(x, bindings.jax.axes.axes(x, axis), keepdims=keepdim)
