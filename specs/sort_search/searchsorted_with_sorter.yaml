inputs:
  sequence: {shape: [[..., N], [N]], make: reference.sort_search.without_nan(sequence)}
  x: {shape: [..., M], make: reference.sort_search.with_members(rng, x, sequence)}
  sorter: {shape: sequence.shape, dtype: int64, make: np.argsort(sequence)}
attrs:
  right: [false, true]
  index_dtype: {dtypes: [int64, int32]}
dtypes: [float64, float32, float16, bfloat16, int64]
outputs:
  out: {dtype: index_dtype}
reference: reference.sort_search.searchsorted(np.take_along_axis(sequence, sorter, -1), x, right)
tolerance: exact
kernels:
  torch: torch.searchsorted(sequence, x, right=right, out_int32=index_dtype == torch.int32, sorter=sorter)
  jax:                            # it takes one sequence, and gives int32
    forward: jax.numpy.searchsorted(sequence, x, "right" if right else "left", sorter).astype(index_dtype)
    where: sequence.ndim == 1
