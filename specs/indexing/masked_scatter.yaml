inputs:
  x: {shape: any}
  mask: {shape: any, broadcast: true, dtype: bool}
  value:                          # a vector has no element to spare
    shape: [[2, x.size // 2 + 2], [x.size]]
    make: reference.indexing.just_enough(value, x, mask) if value.ndim == 1 else value
dtypes: [float64, float32, float16, bfloat16, int64]
reference: reference.indexing.masked_scatter(x, mask, value)
tolerance: {accuracy: exact, keeps: [limits]}
grad: [x, value]
kernels:
  torch: torch.masked_scatter(x, mask, value)
  paddle:
    forward: paddle.masked_scatter(x, mask, value)
    double_backward: none
  jax: jax.numpy.place(x, jax.numpy.broadcast_to(mask, x.shape), value, inplace=False)
