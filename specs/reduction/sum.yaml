aliases: [paddle.Tensor.sum]
inputs:
  x: {shape: any}
attrs:
  axis: {axes_of: x}
  keepdim: [false, true]
dtypes: [float64, float32, float16, bfloat16, complex64, int64, int32]
outputs:
  out: {dtype: {int32: int64}}
reference: reference.reduction.total(x, axis, keepdim)
tolerance: {keeps: [limits]}
grad: [x]
kernels:
  torch: torch.sum(x, axis, keepdim)
  paddle: paddle.sum(x, axis, keepdim=keepdim)
  jax: jax.numpy.sum(x, bindings.jax.axes.axes(x, axis), keepdims=keepdim)
