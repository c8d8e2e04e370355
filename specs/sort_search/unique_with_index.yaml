inputs:
  x: {shape: any, make: reference.sort_search.with_duplicates(rng, x, axis)}
attrs:
  # Slices are compared element by element, which is slow, and empty ones have no agreed result.
  axis: {values: "[None, *[0, -1, 1][: x.ndim * (0 < x.size < 2000)]]"}
dtypes: [float64, float32, float16, bfloat16, int64, int32]
outputs:
  out:
  index: {dtype: int64, invariant: reference.sort_search.nans_in_order(x, index, axis)}
  inverse: {dtype: int64, invariant: reference.sort_search.rebuilt(out, inverse, axis)}
  counts: {dtype: int64}
reference: reference.sort_search.unique_with_index(x, axis)
tolerance: {accuracy: exact, keeps: [subnormals]}
kernels:
  torch: bindings.torch.sort_search.unique_with_index(x, axis)
  paddle: bindings.paddle.sort_search.unique(x, axis, return_index=true)
  jax:
    forward: jax.numpy.unique(x, return_index=true, return_inverse=true, return_counts=true, axis=axis, equal_nan=false)
    where: axis is None or size <= 40 * length(x, axis)    # it compiles a sort key for each element of a slice
