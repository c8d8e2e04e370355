aliases: [elementwise_add, paddle.Tensor.__add__, paddle.Tensor.add]
inputs:
  x: {shape: any, broadcast: true}
  y: {shape: any, broadcast: true}
dtypes: [float64, float32, float16, bfloat16, complex128, complex64, int64, int32, int8, uint8]
reference: x + y
tolerance:
  accuracy: exact
  keeps: [limits]
grad: [x, y]
kernels:
  torch: torch.add(x, y)
  paddle: paddle.add(x, y)
  jax: jax.numpy.add(x, y)
