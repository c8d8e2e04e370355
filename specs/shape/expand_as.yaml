dims:
  PATTERN: [0, 1, 2, 3, 4]
inputs:
  x: {shape: reference.shape_arguments.expandable(y, PATTERN)}
  y: {shape: any, dtype: bool}    # only its shape counts
dtypes: [float64, float32, float16, bfloat16, int64, bool]
outputs:
  out: {may_alias: x}
reference: np.broadcast_to(x, y.shape)
tolerance: {accuracy: exact, keeps: [limits, signed_zero, subnormals]}
grad: [x]
kernels:
  torch: x.expand_as(y)
  paddle:
    forward: paddle.expand_as(x, y)
    double_backward: none
  jax: jax.numpy.broadcast_to(x, y.shape)
