aliases: [paddle.Tensor.put_along_axis]
dims:
  short: [0, 1]                   # whether the indices are shorter than x on the other axes
  distinct: [1, 0]                # whether an assignment names no element twice
inputs:
  x: {shape: [..., D]}
  indices:
    shape: >-
      reference.indexing.along_shape(
      x, axis, reference.indexing.share(N, length(x, axis)) if distinct and reduce == "assign" else N, short, broadcast)
    dtype: [int64, int32]
    index_into: length(x, axis)
    make: >-
      reference.indexing.without_repeats(rng, indices, length(x, axis), axis)
      if distinct and reduce == "assign" else indices
  source: {shape: indices.shape}
attrs:
  axis: {axis_of: x}
  reduce: [assign, add, mul, mean, amax, amin]
  include_self: [true, false]
  broadcast: [true, false]
dtypes: [float64, float32, float16, bfloat16, int64]
outputs:
  out:
    invariant: >-
      reference.scatters.settled(
      out, reference.scatters.put_along_axis, x, indices, source, axis, reduce, include_self, broadcast)
reference: reference.scatters.put_along_axis(x, indices, source, axis, reduce, include_self, broadcast)
branch: >-
  reference.scatters.as_chosen(
  out, reference.scatters.put_along_axis, x, indices, source, axis, reduce, include_self, broadcast)
requires: reduce != "mul" or N <= 9   # a long product leaves the range on its way
tolerance: {keeps: [limits]}
cases:                            # the exact points of each reduction
  - {N: 7, values: ties, reduce: amax}
  - {N: 7, values: ties, reduce: amin, include_self: false}
  - {N: 7, values: zeros, reduce: mul}
  - {N: 7, values: zeros, reduce: mul, include_self: false}
grad: [x, source]
kernels:
  torch: bindings.torch.indexing.put_along_axis(x, indices, source, axis, reduce, include_self, broadcast)
  paddle:
    forward: paddle.put_along_axis(x, indices, source, axis, reduce, include_self, broadcast)
    where: grad < 2 or reduce == "add"   # the others have no second derivative
    accepts: [negative_indices]
  jax:
    forward: jax.numpy.put_along_axis(x, indices, source, axis, inplace=False)
    accepts: [negative_indices]
