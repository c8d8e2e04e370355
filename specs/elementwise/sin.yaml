inputs:
  x: {shape: any}
dtypes: [float64, float32, float16, bfloat16]
reference: np.sin(x)
tolerance: {keeps: [limits]}
grad: [x]
kernels:
  torch: torch.sin(x)
  paddle: paddle.sin(x)
  jax: jax.numpy.sin(x)
