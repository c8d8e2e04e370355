inputs:
  x: {shape: any, make: reference.sort_search.with_repeats(rng, x, axis)}
attrs:
  axis: {axis_of: x}
  keepdim: [false, true]
dtypes: [float64, float32, float16, bfloat16, int64]
outputs:
  out: {invariant: reference.sort_search.frequency(x, out, axis)}
  indices: {dtype: int64, invariant: reference.sort_search.points_at(x, indices, out, axis)}
reference: reference.sort_search.mode(x, axis, keepdim)
branch: (reference.sort_search.chosen(x, indices, axis), indices)
raises: length(x, axis) == 0
tolerance: {accuracy: exact, keeps: [subnormals]}
grad: [x]
kernels:
  torch: torch.mode(x, axis, keepdim)
  paddle:
    forward: paddle.mode(x, axis, keepdim)
    double_backward: none
  jax:
    forward: bindings.jax.sort_search.mode(x, axis, keepdim)
    where: ndim > 0 and not values.startswith("nan_") and values != "pairs"    # it counts every NaN as one value
