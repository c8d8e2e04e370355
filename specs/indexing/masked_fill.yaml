aliases: [paddle.Tensor.masked_fill]
inputs:
  x: {shape: any, broadcast: true}
  mask: {shape: any, broadcast: true, dtype: bool}
  value: {shape: []}
dtypes: [float64, float32, float16, bfloat16, int64]
reference: np.where(mask, value, x)
tolerance: {accuracy: exact, keeps: [limits]}
grad: [x, value]
kernels:
  torch: torch.masked_fill(x, mask, value)
  paddle: paddle.masked_fill(x, mask, value)
  jax: jax.numpy.where(mask, value, x)
