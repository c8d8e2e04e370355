dims:
  M: {max: 4099}
  N: {}
inputs: {}
attrs:
  mean: [0.0, 3.0, -40.0]
  std: [1.0, 0.25, 100.0]
  size: {values: "[(M, N), (N,), (N, 2, 1), ()]"}
dtypes: [float64, float32, float16, bfloat16]
outputs:
  out: {cdf: scipy.special.ndtr((out - mean) / std)}
reference: rng.normal(mean, std, size)
requires: np.prod(size) < 270_000
kernels:
  torch: torch.normal(mean, std, size, dtype=dtype, device=device)
  paddle: paddle.tensor.random.gaussian(size, mean, std, dtype=dtype)
  jax: mean + std * jax.random.normal(bindings.jax.random.fresh_key(), size, dtype)
