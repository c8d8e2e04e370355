# Concentrations below dirichlet's, where a few parts take nearly all.
dims:
  K: {min: 2, max: 4099}
inputs:                           # below the range, parts of a float32 draw often underflow
  concentration: {shape: [..., K], range: [0.1, 0.5], make: "np.nan_to_num(concentration, nan=0.25)"}
dtypes: [float64, float32]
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
