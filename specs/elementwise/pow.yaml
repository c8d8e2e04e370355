aliases: [paddle.Tensor.pow]
inputs:
  x: {shape: any, broadcast: true, make: reference.elementwise.often_positive(rng, x)}
  y: {shape: any, broadcast: true, make: reference.elementwise.exponents(rng, x, y, dtype)}
attrs:
  scalar_y: [None, 2, 0.5, -1, 3, -0.5, -2, 0, 1, 2.3, 7]   # a Python number in place of y; most have their own branch
dtypes: [float64, float32, float16, bfloat16, int64, int32]
requires: scalar_y is None or (x.shape == y.shape and x.size > 0 and "float" in dtype)
reference: reference.elementwise.power(x, y, scalar_y)
branch: reference.elementwise.smooth_power(x, y, scalar_y)
tolerance: {keeps: [limits, full_range]}
cases:
  - {x: {values: [2, 3, 5]}, y: {values: [0, 1, 2]}}   # kernels have a branch for each of these
grad: [x, y]
kernels:
  torch:
    forward: torch.pow(x, y)
    accepts: [python_scalars]
  paddle:
    forward: paddle.pow(x, y)
    accepts: [python_scalars]
    double_backward: none
  jax:
    forward: jax.numpy.power(x, y)
    accepts: [python_scalars]
  torch_scalar: &scalar
    backend: torch
    forward: torch.pow(x, scalar_y)
    where: scalar_y is not None and "x" not in frozen
    dtypes: [float64, float32, float16, bfloat16]
  paddle_scalar: {<<: *scalar, backend: paddle, forward: paddle.pow(x, scalar_y)}
  jax_scalar: {<<: *scalar, backend: jax, forward: jax.numpy.power(x, scalar_y)}
