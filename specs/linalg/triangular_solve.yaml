dims:
  N: {max: 131}
  K: {max: 1031}
alone: {N: 259}
inputs:
  x: {shape: [..., N, N], broadcast: true, make: reference.matrices.triangular(rng, x, upper, unitriangular)}
  y: {shape: [..., N, K], broadcast: true, make: reference.matrices.finite(y)}
attrs:
  upper: [true, false]
  transpose: [false, true]
  unitriangular: [false, true]
dtypes: [float64, float32, complex64]
reference: reference.linalg.triangular_solve(x, y, upper, transpose, unitriangular)
grad: [x, y]
kernels:
  torch: bindings.torch.linalg.triangular_solve(x, y, upper, transpose, unitriangular)
  paddle:
    forward: paddle.linalg.triangular_solve(x, y, upper, transpose, unitriangular)
    double_backward: none
  jax: bindings.jax.linalg.triangular_solve(x, y, upper, transpose, unitriangular)
