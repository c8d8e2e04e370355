dims:
  M: {min: 0}
  N: {min: 0}
inputs:
  x: {shape: reference.shape_arguments.broadcastable(M, N, i), count: [2, 1, 3, 5]}
dtypes: [float64, float32, float16, bfloat16, int64, bool]
outputs:
  out: {may_alias: x}
reference: list(np.broadcast_arrays(*x))
tolerance: {accuracy: exact, keeps: [limits, signed_zero, subnormals]}
grad: [x]
kernels:
  torch: torch.broadcast_tensors(*x)
  paddle:
    forward: paddle.broadcast_tensors(x)
    double_backward: none
  jax: jax.numpy.broadcast_arrays(*x)
