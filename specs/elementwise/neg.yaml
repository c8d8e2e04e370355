inputs:
  x: {shape: any}
dtypes: [float64, float32, float16, bfloat16, complex64, int64, int8]
reference: -x
tolerance: {accuracy: exact, keeps: [signed_zero]}
grad: [x]
kernels:
  torch: torch.neg(x)
  paddle: paddle.neg(x)
  jax: jax.numpy.negative(x)
