inputs:
  x: {shape: any, broadcast: true}
  y: {shape: any, broadcast: true}
dtypes: [complex128, complex64]
outputs:
  out: {ignore: y == 0}           # a complex infinity has no agreed parts
reference: x / y
grad: [x, y]
kernels:
  torch:
    forward: torch.div(x, y)
    accepts: [python_scalars]
  paddle: paddle.divide(x, y)
  jax:
    forward: jax.numpy.divide(x, y)
    accepts: [python_scalars]
