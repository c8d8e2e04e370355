inputs:
  x: {shape: any, broadcast: true, make: reference.comparison.often_zero(rng, x)}
  y: {shape: any, broadcast: true, make: reference.comparison.often_zero(rng, y)}
dtypes: [bool, float64, float32, float16, bfloat16, int64]
reference: np.logical_or(x, y)   # NaN is true
kernels:
  torch: torch.logical_or(x, y)
  paddle: paddle.logical_or(x, y)
  jax: jax.numpy.logical_or(x, y)
