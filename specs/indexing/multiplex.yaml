inputs:
  inputs: {shape: [M, ..., D], count: [3, 2, 7]}
  index: {shape: [M, 1], index_into: len(inputs), dtype: [int32, int64]}
dtypes: [float64, float32, float16, bfloat16, int64]
reference: reference.indexing.multiplex(inputs, index)
tolerance: {accuracy: exact, keeps: [limits]}
grad: [inputs]
kernels:
  torch: bindings.torch.indexing.multiplex(inputs, index)
  paddle:
    forward: paddle.multiplex(inputs, index)
    double_backward: none
  jax: bindings.jax.indexing.multiplex(inputs, index)
