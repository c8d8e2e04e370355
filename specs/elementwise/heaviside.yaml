aliases: [elementwise_heaviside]
inputs:
  x: {shape: any, broadcast: true, make: reference.comparison.often_zero(rng, x)}
  y: {shape: any, broadcast: true}
dtypes: [float64, float32, float16, bfloat16, int64]
reference: np.where(x == 0, y, np.maximum(np.sign(x), 0))   # a NaN stays
tolerance: {accuracy: exact, keeps: [limits]}
grad: [x, y]
kernels:
  torch:
    forward: torch.heaviside(x, y)
    backward: none
  paddle:
    forward: paddle.heaviside(x, y)
    double_backward: none
  jax:
    forward: jax.numpy.heaviside(x, y)
    accepts: [python_scalars]
    dtypes: [float64, float32, float16, bfloat16]   # it turns integers into floats
