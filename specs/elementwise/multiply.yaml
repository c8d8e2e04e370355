aliases: [mul, paddle.Tensor.mul, paddle.Tensor.__mul__, paddle.Tensor.multiply]
inputs:
  x: {shape: any, broadcast: true}
  y: {shape: any, broadcast: true}
dtypes: [float64, float32, float16, bfloat16, complex128, complex64, int64, int32, int8, uint8]
reference: x * y
tolerance:
  accuracy: exact
  keeps: [limits]
  complex128: strict
  complex64: strict
grad: [x, y]
kernels:
  torch:
    forward: torch.mul(x, y)
    accepts: [python_scalars]
  paddle: paddle.multiply(x, y)
  jax:
    forward: jax.numpy.multiply(x, y)
    accepts: [python_scalars]
