inputs:
  x: {shape: any, broadcast: true, make: reference.elementwise.fit_for_negation(x, dtype)}
  y: {shape: any, broadcast: true, make: reference.elementwise.fit_for_negation(y, dtype)}
dtypes: [int64, int32, int8, uint8]
reference: np.gcd(x, y)
kernels:
  torch: torch.gcd(x, y)
  paddle: paddle.gcd(x, y)
  jax: jax.numpy.gcd(x, y)
