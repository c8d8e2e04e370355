inputs:
  x: {shape: any, count: [2, 1, 3, 9]}
attrs:
  axis: {values: "[0, -1, min(x[0].ndim, 1), max(-x[0].ndim - 1, -2), x[0].ndim, -x[0].ndim - 1]"}
dtypes: [float64, float32, float16, bfloat16, int64, bool]
reference: np.stack(x, axis)
tolerance: {accuracy: exact, keeps: [limits, signed_zero, subnormals]}
grad: [x]
kernels:
  torch: torch.stack(x, axis)
  paddle: paddle.stack(x, axis)
  jax: jax.numpy.stack(x, axis)
