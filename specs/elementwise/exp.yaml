inputs:
  x: {shape: any}
dtypes: [float64, float32, float16, bfloat16, complex64]
reference: np.exp(x)
tolerance: {keeps: [limits]}
grad: [x]
kernels:
  torch: torch.exp(x)
  paddle: paddle.exp(x)
  jax: jax.numpy.exp(x)
