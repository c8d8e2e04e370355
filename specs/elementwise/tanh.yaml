inputs:
  x: {shape: any}
dtypes: [float64, float32, float16, bfloat16]
reference: np.tanh(x)
tolerance: {keeps: [limits]}
grad: [x]
kernels:
  torch: torch.tanh(x)
  paddle: paddle.tanh(x)
  jax: jax.numpy.tanh(x)
