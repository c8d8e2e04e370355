inputs:
  x: {shape: any, broadcast: true}
  y: {shape: any, broadcast: true, make: reference.elementwise.nonzero_integers(y)}
dtypes: [float64, float32, float16, bfloat16, int64, int32]
reference: np.fmod(x, y)          # takes the sign of x
tolerance: exact
grad: [x, y]
kernels:
  torch:
    forward: torch.fmod(x, y)
    accepts: [python_scalars]
  jax:
    forward: jax.numpy.fmod(x, y)
    accepts: [python_scalars]
