dims:
  N: {max: 515}
alone: {N: 259}
inputs:
  x: {shape: [[N, N, ...], [N, N + 3, ...], [N + 2, 3, N, ...]]}
attrs:
  offset: [0, 1, -2, 7]
  axis1: [0, -1, 1]
  axis2: [1, 0, -1]
dtypes: [float64, float32, float16, bfloat16, complex64, int64]
requires: (axis1 - axis2) % x.ndim != 0
reference: np.trace(x, offset, axis1, axis2)
tolerance: {keeps: [limits]}
grad: [x]
kernels:
  torch: bindings.torch.linalg.trace(x, offset, axis1, axis2)
  paddle:
    forward: paddle.trace(x, offset, axis1, axis2)
    double_backward: none
  jax: jax.numpy.trace(x, offset, axis1, axis2)
