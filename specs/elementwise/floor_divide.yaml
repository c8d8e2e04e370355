inputs:
  x: {shape: any, broadcast: true}
  y: {shape: any, broadcast: true, make: reference.elementwise.fitting_divisors(x, y, dtype)}
dtypes: [float64, float32, float16, bfloat16, int64, int32]
reference: np.floor_divide(x, y)  # of the exact quotient, as in Python: 1 // 0.1 is 9
cases:                            # few quotients are large enough to need rounding
  - {x: [700, 700], y: [700, 700]}
kernels:
  torch:
    forward: torch.floor_divide(x, y)
    accepts: [python_scalars]
  paddle:
    forward: paddle.floor_divide(x, y)
    accepts: [python_scalars]
  jax:
    forward: jax.numpy.floor_divide(x, y)
    accepts: [python_scalars]
