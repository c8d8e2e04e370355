inputs:
  x: {shape: any}
dtypes: [float64, float32, float16, bfloat16, complex64, int64, int8]
reference: np.abs(x)
tolerance:
  accuracy: exact
  keeps: [signed_zero, full_range]
  complex64: strict
grad: [x]
kernels:
  torch: torch.abs(x)
  paddle: paddle.abs(x)
  jax: jax.numpy.abs(x)
