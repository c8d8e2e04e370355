inputs:
  x: {shape: any}
dtypes: [float64, float32, float16, bfloat16, complex64]
reference: np.sqrt(x)
tolerance: {keeps: [limits]}
grad: [x]
kernels:
  torch: torch.sqrt(x)
  paddle: paddle.sqrt(x)
  jax: jax.numpy.sqrt(x)
