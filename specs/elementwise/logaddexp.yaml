inputs:
  x: {shape: any, broadcast: true}
  y: {shape: any, broadcast: true}
dtypes: [float64, float32, float16, bfloat16]
reference: np.logaddexp(x, y)
tolerance: {keeps: [limits, full_range]}
grad: [x, y]
kernels:
  torch: torch.logaddexp(x, y)
  paddle:
    forward: paddle.logaddexp(x, y)
    double_backward: none
  jax:
    forward: jax.numpy.logaddexp(x, y)
    accepts: [python_scalars]
    accuracy: native              # a difference, a logarithm and a sum
