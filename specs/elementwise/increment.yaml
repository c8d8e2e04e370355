dims:
  N: {max: 1}                     # a counter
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
cases:                            # single elements are too few to show a bias
  - {N: 1031}
grad: [x]
kernels:
  torch: x.add_(value)
  paddle:
    forward: paddle.increment(x, value)
    backward: none
    where: N <= 1
