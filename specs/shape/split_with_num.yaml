inputs:
  x: {shape: [[M * num if axis == 0 else M, ..., N * num if axis == -1 else N], [N * num]]}
attrs:
  num: [2, 1, 3, 5]
  axis: {axis_of: x, default: 0}
dtypes: [float64, float32, float16, bfloat16, int64, bool]
requires: length(x, axis) % num == 0
outputs:
  out: {may_alias: x}
reference: np.split(x, num, axis)
tolerance: {accuracy: exact, keeps: [limits, signed_zero, subnormals]}
cases:
  - {x: [2, 6, 5], axis: 1}
  - {x: [3, 2, 12, 33], num: 3, axis: -2}
grad: [x]
kernels:
  torch: torch.chunk(x, num, axis)
  paddle: paddle.split(x, num, axis)
  jax: jax.numpy.split(x, num, axis)
