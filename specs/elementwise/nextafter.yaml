inputs:
  x: {shape: any, broadcast: true}
  y: {shape: any, broadcast: true}
dtypes: [float64, float32, float16, bfloat16]
reference: reference.elementwise.nextafter(x, y, dtype)
tolerance: {accuracy: exact, keeps: [limits, signed_zero, subnormals]}
kernels:
  torch: torch.nextafter(x, y)
  paddle: paddle.nextafter(x, y)
  jax:
    forward: jax.numpy.nextafter(x, y)
    accepts: [python_scalars]
