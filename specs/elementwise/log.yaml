inputs:
  x: {shape: any}
dtypes: [float64, float32, float16, bfloat16, complex64]
reference: np.log(x)
tolerance: {keeps: [limits]}
grad: [x]
kernels:
  torch: torch.log(x)
  paddle: paddle.log(x)
  jax: jax.numpy.log(x)
