inputs:
  x: {shape: any}
dtypes: [float64, float32, float16, bfloat16]
reference: np.arcsinh(x)
tolerance: {keeps: [limits]}
grad: [x]
kernels:
  torch: torch.asinh(x)
  paddle:
    forward: paddle.asinh(x)
    double_backward: none
  jax: jax.numpy.asinh(x)
