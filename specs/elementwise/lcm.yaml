inputs:
  x: {shape: any, broadcast: true, make: reference.elementwise.fit_for_negation(x, dtype)}
  y: {shape: any, broadcast: true, make: reference.elementwise.fit_for_negation(y, dtype)}
dtypes: [int64, int32, int8, uint8]
outputs:
  out: {ignore: reference.elementwise.lcm_overflows(x, y, dtype)}
reference: np.lcm(x, y)
kernels:
  torch: torch.lcm(x, y)
  paddle: paddle.lcm(x, y)
  jax: jax.numpy.lcm(x, y)
