inputs:
  x: {shape: any, broadcast: true}
  y: {shape: any, broadcast: true}
dtypes: [float64, float32, float16, bfloat16, int64, int32]
reference: np.maximum(x, y)       # a NaN wins
tolerance: exact
grad: [x, y]
kernels:
  torch: torch.maximum(x, y)
  paddle: paddle.maximum(x, y)
  jax:
    forward: jax.numpy.maximum(x, y)
    accepts: [python_scalars]
