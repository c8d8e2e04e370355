inputs:
  x: {shape: any}
dtypes: [float64, float32, float16, bfloat16]
reference: np.arctan(x)
tolerance: {keeps: [limits]}
grad: [x]
kernels:
  torch: torch.atan(x)
  paddle:
    forward: paddle.atan(x)
    double_backward: none
  jax: jax.numpy.atan(x)
