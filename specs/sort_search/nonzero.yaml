inputs:
  x: {shape: any, make: reference.sort_search.with_zeros(rng, x)}
attrs:
  as_tuple: [false, true]
dtypes: [float64, float32, float16, bfloat16, int64, bool]
outputs:
  out: {dtype: int64}
reference: reference.sort_search.nonzero(x, as_tuple)
requires: x.ndim > 0 or not as_tuple             # no two frameworks agree on that tuple
tolerance: {accuracy: exact, keeps: [subnormals]}
kernels:
  torch: torch.nonzero(x, as_tuple=as_tuple)
  paddle: paddle.nonzero(x, as_tuple)
  jax: jax.numpy.nonzero(x) if as_tuple else jax.numpy.argwhere(x)
