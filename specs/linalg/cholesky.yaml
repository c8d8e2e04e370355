dims:
  N: {max: 131}
alone: {N: 259}
inputs:
  x: {shape: [..., N, N], make: reference.matrices.positive_definite(x)}
attrs:
  upper: [false, true]
dtypes: [float64, float32, complex64]
reference: reference.linalg.cholesky(x, upper)
grad: [x]
kernels:
  torch: torch.linalg.cholesky(x, upper=upper)
  paddle:
    forward: paddle.linalg.cholesky(x, upper)
    double_backward: none
  jax: jax.numpy.linalg.cholesky(x, upper=upper)
