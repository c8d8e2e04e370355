inputs:
  x: {shape: any, broadcast: true}
  y: {shape: any, broadcast: true, make: reference.elementwise.nonzero_integers(y)}
dtypes: [float64, float32, float16, bfloat16, int64, int32]
reference: np.remainder(x, y)     # takes the sign of y
grad: [x, y]
kernels:
  torch:
    forward: torch.remainder(x, y)
    accepts: [python_scalars]
  paddle:
    forward: paddle.remainder(x, y)
    accepts: [python_scalars]
    double_backward: none
  jax:
    forward: jax.numpy.remainder(x, y)
    accepts: [python_scalars]
