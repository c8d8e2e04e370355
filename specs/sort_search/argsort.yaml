inputs:
  x: {shape: any}
attrs:
  axis: {axis_of: x}
  descending: [false, true]
  stable: [false, true]
dtypes: [float64, float32, float16, bfloat16, int64, int32]
outputs:
  indices: {dtype: int64, invariant: reference.sort_search.promised_order(x, indices, axis, stable)}
reference: reference.sort_search.argsort(x, axis, descending, stable)
tolerance: exact
kernels:
  torch: torch.argsort(x, dim=axis, descending=descending, stable=stable)
  paddle: paddle.argsort(x, axis, descending, stable)
  jax: bindings.jax.sort_search.argsort(x, axis, descending, stable)
