dims:
  M: {max: 259}
  N: {max: 131}
alone: {M: 577, N: 577}
inputs:
  x: {shape: [[..., M, N], [..., N, N]], make: reference.matrices.finite(x)}
attrs:
  mode: [reduced, complete]
dtypes: [float64, float32, complex64]
outputs:
  q: {invariant: reference.decompositions.residuals(x, q @ r, q), grad: true}
  r: {invariant: "np.tril(r, -1) == 0", grad: true}   # its diagonal is real, so only signs are free
reference: np.linalg.qr(x, mode)
branch: reference.decompositions.qr_branch(x, q, r)
accumulates: 2 * sum(x.shape[-2:])   # each reflection takes a norm and a product
tolerance: {normwise: 1}
cases:                            # at rank 1, each reflection leaves only the rounding of the last
  - {M: 8, N: 8, values: constant}
grad: [x]
kernels:
  torch:
    forward: torch.linalg.qr(x, mode)
    where: &differentiable not (grad and mode == "complete" and x.shape[-2] > x.shape[-1])   # it has no derivative
  paddle:
    forward: paddle.linalg.qr(x, mode)
    where: *differentiable
    double_backward: none
  jax:
    forward: jax.numpy.linalg.qr(x, mode)
    where: *differentiable
