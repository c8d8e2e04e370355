inputs:
  x: {shape: any, broadcast: true}
  y: {shape: any, broadcast: true, make: reference.comparison.often_equal(rng, x, y, dtype)}
dtypes: [float64, float32, float16, bfloat16, int64, uint8, bool]
reference: x == y
kernels:
  torch:
    forward: torch.eq(x, y)
    accepts: [python_scalars]
  paddle:
    forward: paddle.equal(x, y)
    accepts: [python_scalars]
  jax:
    forward: jax.numpy.equal(x, y)
    accepts: [python_scalars]
