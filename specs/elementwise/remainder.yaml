inputs:
  x: {shape: any, broadcast: true}
  y: {shape: any, broadcast: true, make: reference.elementwise.nonzero_integers(y)}
dtypes: [float64, float32, float16, bfloat16, int64, int32]
reference: np.remainder(x, y)     # takes the sign of y
grad: [x, y]
kernels:
  torch: torch.remainder(x, y)
  paddle:
    forward: paddle.remainder(x, y)
    double_backward: none
  jax: jax.numpy.remainder(x, y)
