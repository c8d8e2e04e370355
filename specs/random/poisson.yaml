inputs:
  x: {shape: any, range: [0, 2000]}
dtypes: [float64, float32, float16, bfloat16]
outputs:
  out: {cdf: reference.random.poisson_cdf(out, x)}
reference: 1.0 * rng.poisson(np.nan_to_num(x))
kernels:
  torch: torch.poisson(x)
  paddle: paddle.poisson(x)
  jax: jax.random.poisson(bindings.jax.random.fresh_key(), x).astype(dtype)
