inputs:
  x: {shape: any, broadcast: true}
  y: {shape: any, broadcast: true}
dtypes: [float64, float32, float16, bfloat16]
reference: reference.elementwise.copysign(x, y)
branch: reference.elementwise.copysign_branch(x, y)
tolerance: {accuracy: exact, keeps: [limits, signed_zero, subnormals]}
grad: [x, y]
kernels:
  torch:
    forward: torch.copysign(x, y)
    accepts: [python_scalars]
  paddle:
    forward: paddle.copysign(x, y)
    accepts: [python_scalars]
    double_backward: none
  jax:
    forward: jax.numpy.copysign(x, y)
    accepts: [python_scalars]
