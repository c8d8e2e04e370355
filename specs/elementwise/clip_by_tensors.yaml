inputs:
  x: {shape: any, broadcast: true}
  min: {shape: any, broadcast: true, optional: true}
  max: {shape: any, broadcast: true, optional: true, make: reference.elementwise.upper_bounds(x, min, max)}
dtypes: [float64, float32, float16, bfloat16, int64, int32]
reference: reference.elementwise.clip(x, min, max)   # where the bounds cross, max wins; a NaN in either spreads
tolerance: {accuracy: exact, keeps: [limits]}
grad: [x, min, max]
kernels:
  torch:
    forward: torch.clip(x, min, max)
    accepts: [omitted_inputs]
    where: len(omitted) < 2
  jax:
    forward: jax.numpy.clip(x, min, max)
    accepts: [omitted_inputs, python_scalars]
