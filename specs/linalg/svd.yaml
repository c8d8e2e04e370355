dims:
  M: {max: 131}
  N: {max: 131}
alone: {M: 577, N: 577}
inputs:
  x: {shape: [[..., M, N], [..., N, N]], make: reference.matrices.finite(x)}
attrs:
  full_matrices: [false, true]
dtypes: [float64, float32, complex64]
outputs:
  u: {invariant: reference.decompositions.svd_residuals(x, u, s, vh), free_phase: true}
  s:
  vh: {invariant: vh @ vh.conj().mT, free_phase: true}
reference: np.linalg.svd(x, full_matrices)
branch: reference.decompositions.svd_branch(x, u, s, vh)
accumulates: (min(x.shape[-2:]) + 6) ** 2 + 3 * max(x.shape[-2:])   # rotations, after a reduction's three sums
tolerance: {normwise: 1}
grad: [x]
kernels:
  torch: torch.linalg.svd(x, full_matrices)
  paddle:
    forward: paddle.linalg.svd(x, full_matrices)
    double_backward: none
  jax: jax.numpy.linalg.svd(x, full_matrices)
