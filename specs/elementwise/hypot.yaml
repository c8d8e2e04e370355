inputs:
  x: {shape: any, broadcast: true}
  y: {shape: any, broadcast: true}
dtypes: [float64, float32, float16, bfloat16]
reference: np.hypot(x, y)
tolerance:
  keeps: [limits, full_range]
  grad: {keeps: [full_range]}
grad: [x, y]
kernels:
  torch: torch.hypot(x, y)
  paddle: paddle.hypot(x, y)
  jax:
    forward: jax.numpy.hypot(x, y)
    accepts: [python_scalars]
    accuracy: native              # a quotient, a root and a product
