inputs:
  x: {shape: any, make: reference.comparison.often_zero(rng, x)}
dtypes: [bool, float64, float32, float16, bfloat16, int64]
reference: np.logical_not(x)      # NaN is true
kernels:
  torch: torch.logical_not(x)
  paddle: paddle.logical_not(x)
  jax: jax.numpy.logical_not(x)
