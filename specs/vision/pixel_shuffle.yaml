dims:
  C: {max: 131}
  H: {max: 67}
  W: {max: 1031}
alone: {C: 577, H: 259}
inputs:
  x: {shape: reference.images.shape(data_format, B, C * upscale_factor**2, H, W)}
attrs:
  upscale_factor: [2, 3, 1]
  data_format: [NCHW, NHWC]
dtypes: [float64, float32, float16, bfloat16]
reference: reference.vision.pixel_shuffle(x, upscale_factor, data_format)
tolerance: {accuracy: exact, keeps: [limits, signed_zero, subnormals]}
grad: [x]
kernels:
  torch: torch.nn.functional.pixel_shuffle(x, upscale_factor)
  paddle:
    forward: paddle.nn.functional.pixel_shuffle(x, upscale_factor, data_format)
    double_backward: none
