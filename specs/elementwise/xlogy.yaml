inputs:
  x: {shape: any, broadcast: true}
  y: {shape: any, broadcast: true, make: reference.elementwise.often_positive(rng, y)}
dtypes: [float64, float32, float16, bfloat16]
reference: scipy.special.xlogy(x, y)   # 0 where x is, unless y is NaN
tolerance: {keeps: [limits, full_range]}
grad: [x, y]
kernels:
  torch:
    forward: torch.xlogy(x, y)
    accepts: [python_scalars]
  jax:
    forward: jax.scipy.special.xlogy(x, y)
    accepts: [python_scalars]
    accuracy: native              # the logarithm is rounded before the product
