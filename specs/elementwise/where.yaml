inputs:
  condition: {shape: any, broadcast: true, dtype: bool}
  x: {shape: any, broadcast: true}
  y: {shape: any, broadcast: true}
dtypes: [float64, float32, float16, bfloat16, int64, bool]
reference: np.where(condition, x, y)
tolerance: {accuracy: exact, keeps: [limits, signed_zero, subnormals]}
grad: [x, y]
kernels:
  torch:
    forward: torch.where(condition, x, y)
    accepts: [python_scalars]
  paddle: paddle.where(condition, x, y)
  jax:
    forward: jax.numpy.where(condition, x, y)
    accepts: [python_scalars]
