inputs:
  x: {shape: any, make: reference.special.mostly_within(rng, x, -1, 1)}
dtypes: [float64, float32, float16, bfloat16]
reference: reference.special.erfinv(x)
tolerance: {keeps: [limits]}
grad: [x]
kernels:
  torch: torch.erfinv(x)
  paddle:
    forward: paddle.erfinv(x)
    double_backward: none
  jax: jax.scipy.special.erfinv(x)
