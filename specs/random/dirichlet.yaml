dims:
  K: {min: 2, max: 4099}
inputs:                           # below the range, most of a float16 draw underflows
  concentration: {shape: [..., K], range: [0.5, 100], make: "np.nan_to_num(concentration, nan=1.0)"}
dtypes: [float64, float32, float16, bfloat16]
outputs:
  out:
    cdf: reference.random.dirichlet_cdf(out, drawn_out, concentration)
    invariant: reference.random.on_simplex(out, -1)
reference: reference.random.dirichlet(rng, concentration)
kernels:
  torch:
    forward: torch.distributions.Dirichlet(concentration, validate_args=False).sample()
    accuracy: native              # the gamma draws and their sum are rounded before the division
  paddle: paddle.distribution.Dirichlet(concentration).sample()
  jax:
    forward: jax.random.dirichlet(bindings.jax.random.fresh_key(), concentration, dtype=dtype)
    accuracy: native
