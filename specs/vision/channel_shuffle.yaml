dims:
  C: {max: 131}
  H: {max: 67}
  W: {max: 1031}
alone: {C: 577, H: 577}
inputs:
  x: {shape: reference.images.shape(data_format, B, C * groups, H, W)}
attrs:
  groups: [2, 3, 1]
  data_format: [NCHW, NHWC]
dtypes: [float64, float32, float16, bfloat16]
reference: reference.vision.channel_shuffle(x, groups, data_format)
tolerance: {accuracy: exact, keeps: [limits, signed_zero, subnormals]}
grad: [x]
kernels:
  torch: torch.nn.functional.channel_shuffle(x, groups)
  paddle:
    forward: paddle.nn.functional.channel_shuffle(x, groups, data_format)
    double_backward: none
