inputs:
  x: {shape: any}
dtypes: [float64, float32, float16, bfloat16]
reference: np.tan(x)
tolerance: {keeps: [limits]}
grad: [x]
kernels:
  torch: torch.tan(x)
  paddle:
    forward: paddle.tan(x)
    double_backward: none
  jax: jax.numpy.tan(x)
