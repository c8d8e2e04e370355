inputs:
  x: {shape: any}
attrs:
  lambd: [1.0, 0.25, 30.0]
dtypes: [float64, float32, float16, bfloat16]
outputs:
  out: {in_place: x, cdf: "-np.expm1(-lambd * np.maximum(out, 0))"}
reference: rng.exponential(1 / lambd, x.shape)
cases:                            # enough draws to show a scale that is 1% off
  - {x: [1031, 1031]}
kernels:
  torch: x.exponential_(lambd)
  paddle: x.exponential_(lambd)
  jax: jax.random.exponential(bindings.jax.random.fresh_key(), x.shape, dtype) / lambd
