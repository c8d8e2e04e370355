dims:
  N: {max: 67}
alone: {N: 131}
inputs:
  x: {shape: [..., N, N], make: reference.matrices.finite(x)}
dtypes: [float64, float32, complex64]
outputs:
  out: {invariant: reference.decompositions.eigvals_errors(x, out), grad: true}
reference: reference.decompositions.eigvals(x)
branch: reference.decompositions.eigvals_branch(x, out)
accumulates: N + 16               # several sweeps of rotations, however small the matrix
tolerance:
  out: {floor: 1}                 # the errors are relative already
  grad: {normwise: 2}
grad: [x]
kernels:
  torch: torch.linalg.eigvals(x)
  paddle:
    forward: paddle.linalg.eigvals(x)
    backward: none
  jax:
    forward: jax.numpy.linalg.eigvals(x)
    double_backward: none
