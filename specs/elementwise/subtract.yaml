inputs:
  x: {shape: any, broadcast: true}
  y: {shape: any, broadcast: true}
attrs:
  alpha: [1, 3]
dtypes: [float64, float32, float16, bfloat16, complex64, int64, int32]
reference: x - alpha * y
tolerance: {keeps: [limits]}
grad: [x, y]
kernels:
  torch:
    forward: torch.sub(x, y, alpha=alpha)
    accepts: [python_scalars]
  paddle: paddle.subtract(x, y, alpha=alpha)
  jax:
    forward: jax.numpy.subtract(x, y)
    accepts: [python_scalars]
