dims:
  K: {min: 1}
inputs:
  x: {shape: [N], index_into: K, dtype: [int64, int32]}
  weights: {shape: [N], optional: true}
attrs:
  minlength: [0, 4, 300]
dtypes: [float64, float32]        # torch and Paddle sum any other weights into float64
reference: reference.histogram.bincount(x, weights, minlength)
tolerance: {keeps: [limits]}
kernels:
  torch:
    forward: torch.bincount(x, weights, minlength)
    accepts: [omitted_inputs]
  paddle:
    forward: paddle.bincount(x, weights, minlength)
    accepts: [omitted_inputs]
  jax:
    forward: jax.numpy.bincount(x, weights, minlength)
    accepts: [omitted_inputs]
