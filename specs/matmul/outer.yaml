inputs:
  x: {shape: [[M], [2, M]]}       # each is flattened
  y: {shape: [[N], [N, 3]]}
dtypes: [float64, float32, float16, bfloat16, complex64, int64]
reference: np.outer(x, y)
tolerance: {keeps: [limits]}
grad: [x, y]
kernels:
  torch: torch.outer(x.flatten(), y.flatten())
  paddle: paddle.outer(x, y)
  jax: jax.numpy.outer(x, y)
