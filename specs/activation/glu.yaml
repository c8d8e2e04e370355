inputs:
  x: {shape: [[2 * M, ..., 2 * N], [2 * N]]}
attrs:
  axis: {axis_of: x}
dtypes: [float64, float32, float16, bfloat16]
requires: length(x, axis) % 2 == 0
reference: reference.activation.glu(x, axis)
cases:
  - {x: [3, 6, 5], axis: 1}
  - {x: [3, 5, 38, 7], axis: -2}
grad: [x]
kernels:
  torch: torch.nn.functional.glu(x, axis)
  paddle: paddle.nn.functional.glu(x, axis)
  jax: jax.nn.glu(x, axis)
