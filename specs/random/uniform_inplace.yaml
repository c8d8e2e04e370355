inputs:
  x: {shape: any}
attrs:
  low: [0.0, -1.0, -300.0]
  high: [1.0, 0.125, 5.0]
dtypes: [float64, float32, float16, bfloat16]
outputs:
  out: {in_place: x, cdf: "np.clip((out - low) / (high - low), 0, 1)"}
reference: rng.uniform(low, high, x.shape)
kernels:
  torch: x.uniform_(low, high)
  paddle: x.uniform_(low, high)
  jax: jax.random.uniform(bindings.jax.random.fresh_key(), x.shape, dtype, low, high)
