inputs:
  x: {shape: any, broadcast: true}
  y: {shape: any, broadcast: true}
dtypes: [float64, float32, float16, bfloat16, int64, int32]
reference: np.fmax(x, y)          # a NaN loses to a number
tolerance: exact
grad: [x, y]
kernels:
  torch: torch.fmax(x, y)
  paddle:
    forward: paddle.fmax(x, y)
    double_backward: none
  jax:
    forward: jax.numpy.fmax(x, y)
    accepts: [python_scalars]
