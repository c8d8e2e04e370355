dims:
  S: [1, 0, 2]                    # axes that are written whole
  narrow: [0, 1, 2, 3]            # how the value is broadcast
  distinct: [1, 0]                # whether an assignment names no element twice
inputs:
  x: {shape: "(V + indices[0].size * (distinct and not accumulate), 3, 2)[:len(indices)] + (D, 2)[:S]"}
  indices:
    shape: [[N], [N, 2]]
    count: [2, 1, 3]
    dtype: [int64, int32]
    index_into: max(length(x, tuple(range(len(indices)))), 1)
    make: reference.indexing.index_tensors(rng, indices[0], x.shape[:len(indices)], distinct and not accumulate)
  value: {shape: "reference.indexing.narrowed(indices[0].shape + x.shape[len(indices):], narrow)"}
attrs:
  accumulate: [false, true]
dtypes: [float64, float32, float16, bfloat16, int64]
outputs:
  out: {invariant: reference.scatters.settled(out, reference.scatters.index_put, x, indices, value, accumulate)}
reference: reference.scatters.index_put(x, indices, value, accumulate)
branch: reference.scatters.as_chosen(out, reference.scatters.index_put, x, indices, value, accumulate)
requires: x.shape[0] > 0 or N == 0
tolerance: {keeps: [limits]}
grad: [x, value]
kernels:
  torch:
    forward: torch.index_put(x, indices, value, accumulate)
    accepts: [negative_indices]
  paddle:
    forward: paddle.index_put(x, tuple(indices), value, accumulate)
    accepts: [negative_indices]
  jax:
    forward: bindings.jax.indexing.index_put(x, indices, value, accumulate)
    accepts: [negative_indices]
