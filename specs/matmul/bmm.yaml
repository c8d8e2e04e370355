inputs:
  x: {shape: [B, M, K]}
  y: {shape: [B, K, N]}
dtypes: [float64, float32, float16, bfloat16]
reference: x @ y
tolerance: {keeps: [limits]}
grad: [x, y]
kernels:
  torch: torch.bmm(x, y)
  paddle: paddle.bmm(x, y)
  jax: jax.lax.batch_matmul(x, y, precision="highest")
