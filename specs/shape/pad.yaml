inputs:
  x: {shape: [[2, C, H, W], [C, H, W], [2, 2, C, H, W], [H, W], [W]]}
attrs:
  pad: {values: reference.shape_arguments.paddings(x, mode, data_format)}
  mode: [constant, reflect, replicate, circular]
  value: [0.0, -2.7]
  data_format: {values: reference.shape_arguments.channels_last(x)}
dtypes: [float64, float32, float16, bfloat16, int64]
reference: reference.shape.pad(x, pad, mode, value, data_format)
tolerance: {accuracy: exact, keeps: [limits, signed_zero, subnormals]}
grad: [x]
kernels:
  torch: bindings.torch.shape.pad(x, pad, mode, value)
  paddle:
    forward: paddle.nn.functional.pad(x, pad, mode, value, data_format, pad_from_left_axis=False)
    where: min(pad) >= 0
  jax: bindings.jax.shape.pad(x, pad, mode, value)
