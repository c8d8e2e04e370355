dims:
  LEAST: [0]                      # whether the least integer is among the values
inputs:
  x: {shape: any, broadcast: true, make: x if LEAST else reference.elementwise.fit_for_negation(x, dtype)}
  y: {shape: any, broadcast: true, make: y if LEAST else reference.elementwise.fit_for_negation(y, dtype)}
dtypes: [int64, int32, int8, uint8]
outputs:
  out: {ignore: reference.elementwise.gcd_overflows(x, y, dtype)}
reference: np.gcd(x, y)
cases:                            # only one, as kernels hang on it
  - {LEAST: 1, x: [9, 37], y: [9, 37], values: limits}
kernels:
  torch: torch.gcd(x, y)
  paddle: paddle.gcd(x, y)
  jax: jax.numpy.gcd(x, y)
