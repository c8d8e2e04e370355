inputs:
  condition: {shape: any, broadcast: true, dtype: bool}
  x: {shape: any, broadcast: true}
  y: {shape: any, broadcast: true}
dtypes: [float64, float32, float16, bfloat16, int64, bool]
reference: np.where(condition, x, y)
tolerance: {accuracy: exact, keeps: [limits, signed_zero, subnormals]}
grad: [x, y]
kernels:
  torch: torch.where(condition, x, y)
  paddle: paddle.where(condition, x, y)
  jax: jax.numpy.where(condition, x, y)
