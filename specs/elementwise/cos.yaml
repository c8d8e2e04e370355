inputs:
  x: {shape: any}
dtypes: [float64, float32, float16, bfloat16]
reference: np.cos(x)
tolerance: {keeps: [limits]}
grad: [x]
kernels:
  torch: torch.cos(x)
  paddle: paddle.cos(x)
  jax: jax.numpy.cos(x)
