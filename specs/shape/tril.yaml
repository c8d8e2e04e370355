inputs:
  x: {shape: [..., M, N]}
attrs:
  diagonal: [0, 1, -1, 3, -40, 200]
dtypes: [float64, float32, float16, bfloat16, int64, bool]
reference: np.tril(x, diagonal)
tolerance: {accuracy: exact, keeps: [limits, signed_zero, subnormals]}
grad: [x]
kernels:
  torch: torch.tril(x, diagonal)
  paddle:
    forward: paddle.tril(x, diagonal)
    double_backward: none
  jax: jax.numpy.tril(x, diagonal)
