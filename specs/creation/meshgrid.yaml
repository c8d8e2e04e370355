dims:                             # the outputs hold their product
  M: {max: 1031}
  N: {max: 67}
  K: {max: 4}
alone: {N: 577}
inputs:
  tensors: {shape: ["(M, N, K)[i]"], count: [2, 1, 3]}
attrs:
  indexing: [ij, xy]
dtypes: [float64, float32, float16, bfloat16, int64]
outputs:
  out: {may_alias: tensors}
reference: list(np.meshgrid(*tensors, indexing=indexing, copy=True))
tolerance: {accuracy: exact, keeps: [limits, signed_zero, subnormals]}
grad: [tensors]
kernels:
  torch: torch.meshgrid(*tensors, indexing=indexing)
  paddle:
    forward: paddle.meshgrid(*tensors, indexing=indexing)
    double_backward: none
  jax: jax.numpy.meshgrid(*tensors, indexing=indexing)
