dims:
  N: {max: 1}                     # a counter has at most one element
inputs:
  x: {shape: [[N], [], [1, N]]}
attrs:
  value: [1, -3, 0.1]
requires: reference.creation.holds(dtype, value)
dtypes: [float64, float32, float16, bfloat16, int64, int32]
outputs:
  out: {in_place: x}
reference: x + value
tolerance: {keeps: [limits]}
grad: [x]
kernels:
  torch: x.add_(value)
  paddle:
    forward: paddle.increment(x, value)
    backward: none
