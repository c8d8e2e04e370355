dims:
  N: {max: 131}
inputs:
  x: {shape: [..., N, N], make: reference.linalg.hermitian(x)}
attrs:
  uplo: [L, U]
dtypes: [float64, float32, complex128, complex64]
outputs:
  eigenvalues:
  eigenvectors: {invariant: reference.linalg.eigh_residuals(x, eigenvalues, eigenvectors)}
reference: reference.linalg.eigh(x)
accumulates: (N + 4) ** 2          # several sweeps of rotations, however small the matrix
tolerance:
  eigenvalues: {normwise: 1}
  eigenvectors: {normwise: 2}
  grad: {normwise: 2}
grad: [x]
kernels:
  torch: torch.linalg.eigh(x, uplo)
  paddle:
    forward: paddle.linalg.eigh(x, uplo)
    double_backward: none
  jax: jax.numpy.linalg.eigh(x, uplo)
