aliases: [paddle.Tensor.reshape]
inputs:
  x: {shape: any}
attrs:
  shape: {values: reference.shape_arguments.reshapes(x)}
dtypes: [float64, float32, float16, bfloat16, int64, bool]
outputs:
  out: {may_alias: x}
reference: x.reshape(shape)
tolerance: {accuracy: exact, keeps: [limits, signed_zero, subnormals]}
grad: [x]
kernels:
  torch: torch.reshape(x, shape)
  paddle: paddle.reshape(x, shape)
  jax: jax.numpy.reshape(x, shape)
