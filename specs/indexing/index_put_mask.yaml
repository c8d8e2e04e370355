# index_put with a boolean index, which covers the first axes of x.
dims:
  S: [1, 0, 2]                    # axes that are written whole
  narrow: [0, 1, 2, 3]            # how the value is broadcast
  CHOSEN: [50, 100, 5, 0]         # percent of the mask
inputs:
  x: {shape: "mask.shape + (D, 2)[:S]"}
  mask:
    shape: [[V], [V, 3]]
    dtype: bool
    make: rng.permutation(mask.size).reshape(mask.shape) < mask.size * CHOSEN // 100
  value: {shape: "reference.indexing.narrowed((mask.size * CHOSEN // 100, *x.shape[mask.ndim:]), narrow)"}
attrs:
  accumulate: [false, true]
dtypes: [float64, float32, float16, bfloat16, int64]
reference: reference.scatters.index_put(x, [mask], value, accumulate)
tolerance: {accuracy: exact, keeps: [limits]}
grad: [x, value]
kernels:
  torch: torch.index_put(x, (mask,), value, accumulate)
  paddle: paddle.index_put(x, (mask,), value, accumulate)
