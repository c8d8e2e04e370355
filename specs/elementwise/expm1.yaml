inputs:
  x: {shape: any}
dtypes: [float64, float32, float16, bfloat16]
reference: np.expm1(x)
tolerance: {keeps: [limits]}
grad: [x]
kernels:
  torch: torch.expm1(x)
  paddle:
    forward: paddle.expm1(x)
    double_backward: none
  jax: jax.numpy.expm1(x)
