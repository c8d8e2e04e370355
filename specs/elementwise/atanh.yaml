inputs:
  x: {shape: any, make: reference.special.mostly_within(rng, x, -1, 1)}
dtypes: [float64, float32, float16, bfloat16]
reference: np.arctanh(x)
tolerance: {keeps: [limits]}
grad: [x]
kernels:
  torch: torch.atanh(x)
  paddle:
    forward: paddle.atanh(x)
    double_backward: none
  jax: jax.numpy.atanh(x)
