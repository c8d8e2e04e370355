aliases: [paddle.Tensor.gather]
inputs:
  x: {shape: [..., D]}
  index: {shape: [[N], [], [N, 1]], index_into: length(x, axis), dtype: [int64, int32]}
attrs:
  axis: {axis_of: x, default: 0}
dtypes: [float64, float32, float16, bfloat16, int64]
reference: reference.indexing.gather(x, index, axis)
tolerance: {accuracy: exact, keeps: [limits]}
grad: [x]
kernels:
  torch: bindings.torch.indexing.gather(x, index, axis)
  paddle:
    forward: paddle.gather(x, index, axis)
    accepts: [negative_indices]
  jax:
    forward: bindings.jax.indexing.gather(x, index, axis)
    accepts: [negative_indices]
