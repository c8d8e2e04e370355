inputs:
  sequence: {shape: [[..., N], [N]], make: reference.sort_search.ascending(sequence)}
  x: {shape: [..., M], make: reference.sort_search.with_members(rng, x, sequence)}
attrs:
  right: [false, true]
  index_dtype: {dtypes: [int64, int32]}
dtypes: [float64, float32, float16, bfloat16, int64]
outputs:
  out: {dtype: index_dtype}
reference: reference.sort_search.searchsorted(sequence, x, right)
tolerance: exact
kernels:
  torch: torch.searchsorted(sequence, x, right=right, out_int32=index_dtype == torch.int32)
  paddle: paddle.searchsorted(sequence, x, index_dtype == paddle.int32, right)
  jax: bindings.jax.sort_search.searchsorted(sequence, x, right, index_dtype)
