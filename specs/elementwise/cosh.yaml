inputs:
  x: {shape: any}
dtypes: [float64, float32, float16, bfloat16]
reference: np.cosh(x)
tolerance: {keeps: [limits]}
grad: [x]
kernels:
  torch: torch.cosh(x)
  paddle:
    forward: paddle.cosh(x)
    double_backward: none
  jax: jax.numpy.cosh(x)
