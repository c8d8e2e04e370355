dims:
  N: {max: 67}
  JUNK: [0, 1]                    # whether the other triangle holds other values
alone: {N: 259}
inputs:
  x: {shape: [..., N, N], make: reference.matrices.hermitian_in(x, uplo, JUNK)}
attrs:
  uplo: [L, U]
dtypes: [float64, float32, complex128, complex64]
outputs:
  eigenvalues:
  eigenvectors: {invariant: reference.decompositions.eigh_residuals(x, eigenvalues, eigenvectors), free_phase: true}
reference: reference.decompositions.eigh(x, uplo)
branch: reference.decompositions.eigh_branch(x, uplo, eigenvalues, eigenvectors)
accumulates: (N + 4) ** 2          # several sweeps of rotations, however small the matrix
tolerance: {normwise: 1}
grad: [x]
kernels:
  torch: torch.linalg.eigh(x, uplo)
  paddle:
    forward: paddle.linalg.eigh(x, uplo)
    double_backward: none
  jax:
    forward: jax.numpy.linalg.eigh(x, uplo)
    where: not JUNK               # it averages the two triangles
