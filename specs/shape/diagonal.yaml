inputs:
  x: {shape: [[M, N, ...], [M, 2, N, ...]]}
attrs:
  offset: [0, 1, -2, 7]
  axis1: [0, -1, 1]
  axis2: [1, 0, -1]
dtypes: [float64, float32, float16, bfloat16, int64, bool]
requires: (axis1 - axis2) % x.ndim != 0
outputs:
  out: {may_alias: x}
reference: np.diagonal(x, offset, axis1, axis2)
tolerance: {accuracy: exact, keeps: [limits, signed_zero, subnormals]}
grad: [x]
kernels:
  torch: torch.diagonal(x, offset, axis1, axis2)
  paddle:
    forward: paddle.diagonal(x, offset, axis1, axis2)
    double_backward: none
  jax: jax.numpy.diagonal(x, offset, axis1, axis2)
