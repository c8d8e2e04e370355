inputs:
  x: {shape: [..., N]}
attrs:
  shifts: {values: "reference.shape_arguments.shifts(length(x, axis), axis)"}
  axis: {axes_of: x}
dtypes: [float64, float32, float16, bfloat16, int64, bool]
reference: reference.shape.roll(x, shifts, axis)
tolerance: {accuracy: exact, keeps: [limits, signed_zero, subnormals]}
grad: [x]
kernels:
  torch: torch.roll(x, shifts, () if axis is None else axis)
  paddle:
    forward: paddle.roll(x, shifts, axis)
    double_backward: none
  jax: jax.numpy.roll(x, shifts, axis)
