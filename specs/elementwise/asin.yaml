inputs:
  x: {shape: any, make: reference.special.mostly_within(rng, x, -1, 1)}
dtypes: [float64, float32, float16, bfloat16]
reference: np.arcsin(x)
tolerance: {keeps: [limits]}
grad: [x]
kernels:
  torch: torch.asin(x)
  paddle:
    forward: paddle.asin(x)
    double_backward: none
  jax: jax.numpy.asin(x)
