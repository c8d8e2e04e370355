inputs:
  x: {shape: any, broadcast: true}
  y: {shape: any, broadcast: true}
dtypes: [float64, float32, float16, bfloat16]
reference: np.arctan2(x, y)
tolerance: {keeps: [limits, full_range]}
grad: [x, y]
kernels:
  torch: torch.atan2(x, y)
  paddle:
    forward: paddle.atan2(x, y)
    double_backward: none
  jax:
    forward: jax.numpy.arctan2(x, y)
    accepts: [python_scalars]
