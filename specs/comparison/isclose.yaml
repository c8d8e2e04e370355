inputs:
  x: {shape: any, broadcast: true}
  y: {shape: any, broadcast: true, make: reference.comparison.around_tolerance(rng, x, y, rtol, atol)}
attrs:
  rtol: [1e-5, 0.25, 0.0]
  atol: [1e-8, 0.5]
  equal_nan: [false, true]
dtypes: [float64, float32, float16, bfloat16]
reference: reference.comparison.isclose(x, y, rtol, atol, equal_nan)
tolerance: exact
kernels:
  torch: torch.isclose(x, y, rtol, atol, equal_nan)
  paddle: bindings.paddle.comparison.isclose(x, y, rtol, atol, equal_nan)
  jax:
    forward: jax.numpy.isclose(x, y, rtol, atol, equal_nan)
    accepts: [python_scalars]
