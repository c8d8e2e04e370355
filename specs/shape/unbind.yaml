inputs:
  x: {shape: [..., N]}
attrs:
  axis: {axis_of: x, default: 0}
dtypes: [float64, float32, float16, bfloat16, int64, bool]
requires: length(x, axis) <= 67   # each slice is a tensor to judge
outputs:
  out: {may_alias: x}
reference: list(np.moveaxis(x, axis, 0))
tolerance: {accuracy: exact, keeps: [limits, signed_zero, subnormals]}
grad: [x]
kernels:
  torch: torch.unbind(x, axis)
  paddle: paddle.unbind(x, axis)
  jax: jax.numpy.unstack(x, axis=axis)
