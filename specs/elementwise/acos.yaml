inputs:
  x: {shape: any, make: reference.special.mostly_within(rng, x, -1, 1)}
dtypes: [float64, float32, float16, bfloat16]
reference: np.arccos(x)
tolerance: {keeps: [limits]}
grad: [x]
kernels:
  torch: torch.acos(x)
  paddle: paddle.acos(x)
  jax: jax.numpy.acos(x)
