inputs:
  x: {shape: any}
  y: {shape: any, make: reference.comparison.all_but_one_close(rng, x, y, rtol, atol, dtype)}
attrs:
  rtol: [1e-5, 0.25, 0.0]
  atol: [1e-8, 0.5]
  equal_nan: [false, true]
dtypes: [float64, float32, float16, bfloat16]
reference: reference.comparison.allclose(x, y, rtol, atol, equal_nan)
kernels:
  torch: torch.tensor(torch.allclose(x, y, rtol, atol, equal_nan), device=x.device)
  paddle: paddle.allclose(x, y, rtol, atol, equal_nan)
  jax: jax.numpy.allclose(x, y, rtol, atol, equal_nan)
