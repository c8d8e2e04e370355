dims:
  distinct: [0, 1]                # whether no row is named twice
inputs:
  x: {shape: [V, ...]}
  index:
    shape: [[min(N, V) if distinct else N], [min(N, V) if distinct else N, 1], []]
    dtype: [int64, int32]
    index_into: V
    make: reference.indexing.without_repeats(rng, index, V) if distinct else index
  updates: {shape: "index.shape[:1] + x.shape[1:]"}
attrs:
  overwrite: [true, false]
dtypes: [float64, float32, float16, bfloat16, int64]
outputs:
  out: {invariant: reference.scatters.settled(out, reference.scatters.scatter, x, index, updates, overwrite)}
reference: reference.scatters.scatter(x, index, updates, overwrite)
branch: reference.scatters.as_chosen(out, reference.scatters.scatter, x, index, updates, overwrite)
tolerance: {keeps: [limits]}
cases:                            # enough short sums to show a bias
  - {x: [67, 37], N: 131, overwrite: false}
grad: [x, updates]
kernels:
  torch:
    forward: bindings.torch.indexing.scatter(x, index, updates, overwrite)
    accepts: [negative_indices]
  paddle:
    forward: paddle.scatter(x, index, updates, overwrite)
    double_backward: none
    accepts: [negative_indices]
  jax:
    forward: x.at[index.reshape(index.shape[:1])].set(updates)
    accepts: [negative_indices]
