inputs:
  x: {shape: any}
attrs:
  repeat_times: [[2], [3, 1], [2, 3], [2, 1, 1, 2], [1], [0, 2]]
dtypes: [float64, float32, float16, bfloat16, int64, bool]
outputs:
  out: {may_alias: x}
reference: np.tile(x, repeat_times)
tolerance: {accuracy: exact, keeps: [limits, signed_zero, subnormals]}
grad: [x]
kernels:
  torch: torch.tile(x, repeat_times)
  paddle: paddle.tile(x, repeat_times)
  jax: jax.numpy.tile(x, repeat_times)
