aliases: [paddle.Tensor.cumprod]
inputs:
  x: {shape: any, make: reference.scan.bounded_product(x, axis)}
attrs:
  axis: {axis_of: x, flatten: true}
dtypes: [float64, float32, float16, bfloat16, int64]
reference: reference.scan.cumprod(x, axis)
grad: [x]
kernels:
  torch: torch.cumprod(x, axis)
  paddle:
    forward: bindings.paddle.scan.cumprod(x, axis)
    double_backward: none
    accepts: [axis_none]
  jax:
    forward: bindings.jax.axes.scan(jax.numpy.cumprod, x, axis)
    accepts: [axis_none]
