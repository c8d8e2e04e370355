dims:
  C: {max: 131}
  H: {max: 67}
  W: {max: 1031}
alone: {C: 577, H: 577}
inputs:
  x: {shape: reference.images.shape(data_format, B * seg_num, C, H, W)}
attrs:
  seg_num: [3, 1, 2]
  shift_ratio: [0.25, 0.125, 0.4]
  data_format: [NCHW, NHWC]
dtypes: [float64, float32, float16, bfloat16]
reference: reference.vision.temporal_shift(x, seg_num, shift_ratio, data_format)
tolerance: {accuracy: exact, keeps: [limits, signed_zero, subnormals]}
grad: [x]
kernels:
  torch: bindings.torch.vision.temporal_shift(x, seg_num, shift_ratio)
  paddle:
    forward: paddle.nn.functional.temporal_shift(x, seg_num, shift_ratio, data_format=data_format)
    double_backward: none
