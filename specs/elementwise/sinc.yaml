inputs:
  x: {shape: any}
dtypes: [float64, float32, float16, bfloat16]
reference: reference.special.sinc(x)
grad: [x]
kernels:
  torch: torch.sinc(x)
  paddle: paddle.sinc(x)
  jax: jax.numpy.sinc(x)
