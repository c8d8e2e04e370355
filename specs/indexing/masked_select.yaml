inputs:
  x: {shape: any, broadcast: true}
  mask: {shape: any, broadcast: true, dtype: bool}
dtypes: [float64, float32, float16, bfloat16, int64]
reference: reference.indexing.masked_select(x, mask)
tolerance: {accuracy: exact, keeps: [limits]}
grad: [x]
kernels:
  torch: torch.masked_select(x, mask)
  paddle: paddle.masked_select(x, mask)
  jax: bindings.jax.indexing.masked_select(x, mask)
