inputs:
  x: {shape: [..., N]}
attrs:
  k: {values: reference.sort_search.choices_of_k(length(x, axis))}
  axis: {axis_of: x}
  largest: [true, false]
  sorted: [true, false]
dtypes: [float64, float32, float16, bfloat16, int64]
outputs:
  out:
    invariant: reference.sort_search.ranked(out, out, axis, sorted)
  indices:
    dtype: int64
    invariant: reference.sort_search.ranked(reference.sort_search.chosen_once(x, indices, axis), out, axis, sorted)
reference: reference.sort_search.topk(x, k, axis, largest)
branch: (reference.sort_search.chosen(x, indices, axis), indices)
tolerance: exact
cases:
  - {N: 5, k: 6, raises: true}
  - {x: [1, 4099], k: 259, values: ascending}   # all of the winners lie in one block
  - {x: [1, 16411], k: 1031, values: ascending}
grad: [x]
kernels:
  torch: torch.topk(x, k, axis, largest, sorted)
  paddle:
    forward: paddle.topk(x, k, axis, largest, sorted)
    double_backward: none
  jax: bindings.jax.sort_search.topk(x, k, axis)
