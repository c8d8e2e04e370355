aliases: [paddle.Tensor.pow]
inputs:
  x: {shape: any, broadcast: true, make: reference.elementwise.often_positive(rng, x)}
  y: {shape: any, broadcast: true, make: reference.elementwise.exponents(rng, x, y, dtype)}
dtypes: [float64, float32, float16, bfloat16, int64, int32]
reference: np.power(x, y)
tolerance: {keeps: [limits, full_range]}
cases:
  - {x: {values: [2, 3, 5]}, y: {values: [0, 1, 2]}}   # kernels have a branch for each of these
grad: [x, y]
kernels:
  torch: torch.pow(x, y)
  paddle:
    forward: paddle.pow(x, y)
    double_backward: none
  jax: jax.numpy.power(x, y)
