inputs:
  x: {shape: any}
attrs:
  axis: {axis_of: x}
  descending: [false, true]
  stable: [false, true]
dtypes: [float64, float32, float16, bfloat16, int64]
outputs:
  out:
  indices: {dtype: int64, invariant: reference.sort_search.promised_order(x, indices, axis, stable)}
reference: reference.sort_search.sort(x, axis, descending, stable)
branch: (reference.sort_search.chosen(x, indices, axis), indices)
tolerance: exact
grad: [x]
kernels:
  torch: torch.sort(x, dim=axis, descending=descending, stable=stable)
  paddle:
    forward: (paddle.sort(x, axis, descending, stable), paddle.argsort(x, axis, descending, stable))
    double_backward: none
  jax: bindings.jax.sort_search.sort(x, axis, descending, stable)
