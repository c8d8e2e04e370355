inputs:
  x: {shape: any, range: [0, 1]}
dtypes: [float64, float32, float16, bfloat16]
outputs:
  out: {cdf: reference.random.bernoulli_cdf(out, x)}
reference: 1.0 * (rng.random(x.shape) < x)
kernels:
  torch: torch.bernoulli(x)
  paddle: paddle.bernoulli(x)
  jax: jax.random.bernoulli(bindings.jax.random.fresh_key(), x).astype(dtype)
