inputs:
  x: {shape: any, broadcast: true}
  y: {shape: any, broadcast: true}
dtypes: [float64, float32, float16, bfloat16]
reference: reference.elementwise.copysign(x, y)
tolerance: {accuracy: exact, keeps: [limits, signed_zero, subnormals]}
grad: [x, y]
kernels:
  torch: torch.copysign(x, y)
  paddle:
    forward: paddle.copysign(x, y)
    double_backward: none
  jax: jax.numpy.copysign(x, y)
