dims:
  N: {max: 131}
  K: {max: 1031}
alone: {N: 259}
inputs:
  x: {shape: [..., N, N], broadcast: true, make: reference.matrices.invertible(rng, x)}
  y:
    shape: [[..., N if left else K, K if left else N], [N]]
    broadcast: true
    make: reference.matrices.without_infinities(y)
attrs:
  left: [true, false]
dtypes: [float64, float32, complex64]
# Frameworks differ on whether a y that is shaped like the rows of x is a matrix or a batch of vectors.
requires: left if y.ndim == 1 else y.shape != x.shape[:-1]
reference: reference.linalg.solve(x, y, left)
grad: [x, y]
kernels:
  torch: torch.linalg.solve(x, y, left=left)
  paddle:
    forward: paddle.linalg.solve(x, y, left)
    double_backward: none
  jax: jax.numpy.linalg.solve(x, y)
