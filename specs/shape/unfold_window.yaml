inputs:
  x: {shape: [..., N]}
attrs:
  axis: {axis_of: x}
  size: {values: "[min(most, length(x, axis)) for most in (3, 1, 2, 33, 0)]"}
  step: [2, 1, 3, 7]
dtypes: [float64, float32, float16, bfloat16, int64, bool]
outputs:
  out: {may_alias: x}
reference: reference.shape.unfold_window(x, axis, size, step)
tolerance: {accuracy: exact, keeps: [limits, signed_zero, subnormals]}
grad: [x]
kernels:
  torch: x.unfold(axis, size, step)
  paddle:
    forward: paddle.unfold(x, axis, size, step)
    double_backward: none
