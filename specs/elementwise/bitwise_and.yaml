inputs:
  x: {shape: any, broadcast: true}
  y: {shape: any, broadcast: true}
dtypes: [int64, int32, int16, int8, uint8, bool]
reference: x & y
kernels:
  torch:
    forward: torch.bitwise_and(x, y)
    accepts: [python_scalars]
  paddle: paddle.bitwise_and(x, y)
  jax:
    forward: jax.numpy.bitwise_and(x, y)
    accepts: [python_scalars]
