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
  torch:
    forward: torch.add(x, y)
    accepts: [python_scalars]
  paddle: paddle.add(x, y)
  jax:
    forward: jax.numpy.add(x, y)
    accepts: [python_scalars]
