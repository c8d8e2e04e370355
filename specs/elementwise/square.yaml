inputs:
  x: {shape: any}
dtypes: [float64, float32, float16, bfloat16, complex64, int64, int32]
reference: x * x
tolerance:
  accuracy: exact
  complex64: strict
grad: [x]
kernels:
  torch: torch.square(x)
  paddle: paddle.square(x)
  jax: jax.numpy.square(x)
