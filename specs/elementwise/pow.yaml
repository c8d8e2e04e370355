aliases: [paddle.Tensor.pow]
inputs:
  x: {shape: any, broadcast: true, make: reference.elementwise.often_positive(rng, x)}
  y: {shape: any, broadcast: true, make: reference.elementwise.exponents(rng, x, y, dtype)}
attrs:
  scalar_y: [None, 2, 0.5, -1, 3, -0.5, -2, 0, 1, 2.3, 7]   # a Python number in place of y; most have their own branch
dtypes: [float64, float32, float16, bfloat16, int64, int32]
requires: scalar_y is None or (x.shape == y.shape and x.size > 0 and "float" in dtype)
reference: reference.elementwise.power(x, y, scalar_y)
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
  torch_scalar: &scalar
    backend: torch
    forward: torch.pow(x, scalar_y)
    where: scalar_y is not None
    dtypes: [float64, float32, float16, bfloat16]
  paddle_scalar: {<<: *scalar, backend: paddle, forward: paddle.pow(x, scalar_y)}
  jax_scalar: {<<: *scalar, backend: jax, forward: jax.numpy.power(x, scalar_y)}
