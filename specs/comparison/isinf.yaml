inputs:
  x: {shape: any, make: reference.comparison.often_non_finite(rng, x)}
dtypes: [float64, float32, float16, bfloat16, int64]
reference: np.isinf(x)
kernels:
  torch: torch.isinf(x)
  paddle: paddle.isinf(x)
  jax: jax.numpy.isinf(x)
