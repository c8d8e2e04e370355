dims:
  M: {max: 1031}
  N: {max: 131}
alone: {N: 577}
inputs:
  x: {shape: [[..., M, N], [..., N, N]], make: reference.matrices.finite(x)}
dtypes: [float64, float32, complex64]
reference: np.linalg.svdvals(x)
branch: reference.decompositions.svdvals_branch(x, out)
accumulates: (min(x.shape[-2:]) + 6) ** 2 + 2 * max(x.shape[-2:])   # several sweeps of rotations, after a reduction
tolerance: {normwise: 1}
grad: [x]
kernels:
  torch: torch.linalg.svdvals(x)
  paddle:
    forward: paddle.linalg.svdvals(x)
    double_backward: none
  jax: jax.numpy.linalg.svdvals(x)
