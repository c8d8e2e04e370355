inputs:
  x: {shape: any}
dtypes: [float64, float32, float16, bfloat16]
reference: np.sinh(x)
tolerance: {keeps: [limits]}
grad: [x]
kernels:
  torch: torch.sinh(x)
  paddle:
    forward: paddle.sinh(x)
    double_backward: none
  jax: jax.numpy.sinh(x)
