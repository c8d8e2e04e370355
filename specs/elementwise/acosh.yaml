inputs:
  x: {shape: any, make: reference.special.mostly_within(rng, x, 1)}
dtypes: [float64, float32, float16, bfloat16]
reference: np.arccosh(x)
tolerance: {keeps: [limits]}
grad: [x]
kernels:
  torch: torch.acosh(x)
  paddle:
    forward: paddle.acosh(x)
    double_backward: none
  jax: jax.numpy.acosh(x)
