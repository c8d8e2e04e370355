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
  jax: jax.numpy.logaddexp(x, y)
