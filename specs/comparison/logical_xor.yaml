inputs:
  x: {shape: any, broadcast: true, make: reference.comparison.often_zero(rng, x)}
  y: {shape: any, broadcast: true, make: reference.comparison.often_zero(rng, y)}
dtypes: [bool, float64, float32, float16, bfloat16, int64]
reference: np.logical_xor(x, y)   # NaN is true
kernels:
  torch: torch.logical_xor(x, y)
  paddle: paddle.logical_xor(x, y)
  jax: jax.numpy.logical_xor(x, y)
