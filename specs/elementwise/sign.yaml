inputs:
  x: {shape: any}
dtypes: [float64, float32, float16, bfloat16, int64, int8]
reference: np.sign(x)
tolerance: exact
grad: [x]
kernels:
  torch: torch.sign(x)
  paddle: paddle.sign(x)
  jax: jax.numpy.sign(x)
