inputs:
  x: {shape: [[M, N], [N]]}
attrs:
  offset: [0, 1, -2, 7]
  padding_value: [0, 8]
dtypes: [float64, float32, float16, bfloat16, int64]
reference: reference.shape.diag(x, offset, padding_value)
tolerance: {accuracy: exact, keeps: [limits, signed_zero, subnormals]}
grad: [x]
kernels:
  torch: torch.diag(x, offset)
  paddle:
    forward: paddle.diag(x, offset, padding_value)
    double_backward: none
  jax: jax.numpy.diag(x, offset)
