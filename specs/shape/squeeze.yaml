inputs:
  x: {shape: [[1, ..., N, 1], [...]]}
attrs:
  axis: {axes_of: x}
dtypes: [float64, float32, float16, bfloat16, int64, bool]
outputs:
  out: {may_alias: x}
reference: reference.shape.squeeze(x, axis)
tolerance: {accuracy: exact, keeps: [limits, signed_zero, subnormals]}
grad: [x]
kernels:
  torch: x.squeeze() if axis is None else x.squeeze(axis)
  paddle: paddle.squeeze(x, axis)
  jax: bindings.jax.shape.squeeze(x, axis)
