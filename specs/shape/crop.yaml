inputs:
  x: {shape: [..., N]}
attrs:
  shape: {values: reference.shape_arguments.windows(x, offsets)}
  offsets: {values: reference.shape_arguments.corners(x)}
dtypes: [float64, float32, float16, bfloat16, int64, bool]
outputs:
  out: {may_alias: x}
reference: reference.shape.crop(x, shape, offsets)
tolerance: {accuracy: exact, keeps: [limits, signed_zero, subnormals]}
grad: [x]
kernels:
  torch: bindings.torch.shape.crop(x, shape, offsets)
  paddle:
    forward: paddle.crop(x, shape, offsets)
    double_backward: none
  jax: bindings.jax.shape.crop(x, shape, offsets)
