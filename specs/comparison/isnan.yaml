inputs:
  x: {shape: any, make: reference.comparison.often_non_finite(rng, x)}
dtypes: [float64, float32, float16, bfloat16, int64]
reference: np.isnan(x)
kernels:
  torch: torch.isnan(x)
  paddle: paddle.isnan(x)
  jax: jax.numpy.isnan(x)
