inputs:
  x: {shape: any, broadcast: true}
  y: {shape: any, broadcast: true}
dtypes: [float64, float32, float16, bfloat16, int64, int32]
reference: np.fmin(x, y)          # a NaN loses to a number
tolerance: exact
grad: [x, y]
kernels:
  torch: torch.fmin(x, y)
  paddle:
    forward: paddle.fmin(x, y)
    double_backward: none
  jax:
    forward: jax.numpy.fmin(x, y)
    accepts: [python_scalars]
