# Rates from 2,000 to 1e8, where the terms of a sampler's log-probability nearly cancel.
inputs:
  x: {shape: any, make: 2000 * 5e4 ** rng.random(x.shape)}
dtypes: [float64, float32]
outputs:
  out: {cdf: reference.random.poisson_cdf(out, x)}
reference: 1.0 * rng.poisson(x)
kernels:
  torch: torch.poisson(x)
  paddle: paddle.poisson(x)
  jax: jax.random.poisson(bindings.jax.random.fresh_key(), x).astype(dtype)
