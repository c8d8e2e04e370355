dims:
  C: {max: 131}
  W: {max: 1031}
alone: {C: 577}
inputs:
  x: {shape: reference.images.shape(data_format, B, C, W)}
attrs:
  size: {values: "[None] if scale_factor else reference.resampling.sizes([W])"}
  scale_factor: [None, 2.0, 1.5, 0.75]
  mode: [linear]
  align_corners: [false, true]
  align_mode: [0, 1]              # Paddle's: 1 drops the half-pixel shift
  data_format: [NCW, NWC]
requires: W > 0 or not size
dtypes: [float64, float32, float16, bfloat16]
outputs:
  out:
    ignore: reference.resampling.undecided(x, size, scale_factor, mode, align_corners, align_mode, data_format)
reference: reference.resampling.interpolate(x, size, scale_factor, mode, align_corners, align_mode, data_format)
zero_size:
  - {W: 0, scale_factor: 2.0}
grad: [x]
kernels:
  torch: torch.nn.functional.interpolate(x, size, scale_factor, mode, align_corners)
  paddle:
    forward: paddle.nn.functional.interpolate(x, size, scale_factor, mode, align_corners, align_mode, data_format)
    double_backward: none
  jax: bindings.jax.vision.resize(x, size, mode)
