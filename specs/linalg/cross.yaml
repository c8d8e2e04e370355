dims:
  M: {max: 9}
  N: {min: 0}
  R: [2, 0, 1, 3]                 # the number of other axes
alone: {M: 577}
inputs:
  x: {shape: "reference.linalg.with_triple((M, N, 2)[:R], axis)"}
  y: {shape: x.shape}
attrs:
  axis: [-1, 0, 1, -2]
dtypes: [float64, float32, float16, bfloat16, complex64, int64]
requires: -x.ndim <= axis < x.ndim
reference: np.cross(x, y, axis=axis)
grad: [x, y]
kernels:
  torch: torch.linalg.cross(x, y, dim=axis)
  paddle:
    forward: paddle.cross(x, y, axis)
    double_backward: none
  jax: jax.numpy.cross(x, y, axis=axis)
