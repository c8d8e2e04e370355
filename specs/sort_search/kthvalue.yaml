inputs:
  x: {shape: [..., N]}
attrs:
  k: {values: "[(length(x, axis) + 1) // 2, 1, length(x, axis)]"}
  axis: {axis_of: x}
  keepdim: [false, true]
dtypes: [float64, float32, float16, bfloat16, int64]
outputs:
  out:
  indices: {dtype: int64, invariant: reference.sort_search.chosen(x, indices, axis)}
reference: reference.sort_search.kthvalue(x, k, axis, keepdim)
branch: (reference.sort_search.chosen(x, indices, axis), indices)
raises: length(x, axis) == 0
tolerance: exact
grad: [x]
kernels:
  torch: torch.kthvalue(x, k, axis, keepdim)
  paddle:
    forward: paddle.kthvalue(x, k, axis, keepdim)
    double_backward: none
  jax: bindings.jax.sort_search.kthvalue(x, k, axis, keepdim)
