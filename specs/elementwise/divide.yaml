aliases: [paddle.Tensor.truediv, paddle.Tensor.__truediv__]
inputs:
  x: {shape: any, broadcast: true}
  y: {shape: any, broadcast: true}
dtypes: [float64, float32, float16, bfloat16]
reference: x / y
tolerance: {keeps: [limits, full_range]}
grad: [x, y]
kernels:
  torch:
    forward: torch.div(x, y)
    accepts: [python_scalars]
  paddle: paddle.divide(x, y)
  jax:
    forward: jax.numpy.divide(x, y)
    accepts: [python_scalars]
