inputs:
  x: {shape: any, broadcast: true}
  y: {shape: any, broadcast: true}
dtypes: [float64, float32, float16, bfloat16, int64, int32]
reference: np.minimum(x, y)       # a NaN wins
tolerance: exact
grad: [x, y]
kernels:
  torch: torch.minimum(x, y)
  paddle: paddle.minimum(x, y)
  jax:
    forward: jax.numpy.minimum(x, y)
    accepts: [python_scalars]
