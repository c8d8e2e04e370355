# qr in mode `r`, which forms no Q.
dims:
  M: {max: 259}
  N: {max: 131}
alone: {M: 577, N: 577}
inputs:
  x: {shape: [[..., M, N], [..., N, N]], make: reference.matrices.finite(x)}
dtypes: [float64, float32, complex64]
outputs:
  r: {invariant: reference.decompositions.r_residuals(x, r), grad: true}
reference: np.linalg.qr(x, "r")
branch: reference.decompositions.r_branch(x, r)
accumulates: 2 * sum(x.shape[-2:])   # each reflection takes a norm and a product
tolerance: {normwise: 2}
grad: [x]
kernels:
  torch:
    forward: torch.linalg.qr(x, "r").R
    backward: none                # it needs Q, as does Paddle's
  paddle:
    forward: paddle.linalg.qr(x, "r")
    backward: none
  jax: jax.numpy.linalg.qr(x, "r")
