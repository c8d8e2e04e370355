inputs:
  x: {shape: [B, D]}
  index: {shape: [B, N], index_into: D, dtype: [int64, int32]}
dtypes: [float64, float32, float16, bfloat16, int64]
reference: np.take_along_axis(x, index, 1)
tolerance: {accuracy: exact, keeps: [limits]}
grad: [x]
kernels:
  torch: torch.gather(x, 1, index)
  paddle:
    forward: paddle.index_sample(x, index)
    double_backward: none
  jax:
    forward: jax.numpy.take_along_axis(x, index, 1)
    accepts: [negative_indices]
