aliases: [interpolate]
dims:
  C: {max: 67}
  H: {max: 67}
  W: {max: 259}
alone: {C: 577, H: 577, W: 577}
inputs:
  x:
    shape: reference.images.shape(data_format, B, C, *[3] * (mode == "trilinear"), H, W)
attrs:
  size: {values: "[None] if scale_factor else reference.resampling.sizes([3] * (x.ndim - 4) + [H, W])"}
  scale_factor: {values: "[None, 2.0, 0.75, [2.0, 1.5, 2.5][2 - x.ndim:]]"}
  mode: [nearest, bilinear, bicubic, trilinear, area]
  align_corners: [false, true]
  align_mode: [0, 1]              # Paddle's: 1 drops the half-pixel shift of the linear modes
  data_format: {values: "['NCDHW', 'NDHWC'] if mode == 'trilinear' else ['NCHW', 'NHWC']"}
requires: (H * W > 0 or not size) and not (align_corners and mode in ("nearest", "area"))
dtypes: [float64, float32, float16, bfloat16]
outputs:
  out:
    ignore: reference.resampling.undecided(x, size, scale_factor, mode, align_corners, align_mode, data_format)
reference: reference.resampling.interpolate(x, size, scale_factor, mode, align_corners, align_mode, data_format)
cases:
  - {H: 19, W: 67, mode: bilinear}
  - {size: [1, 3], mode: bilinear}
  - {size: [2, 9, 1], mode: trilinear}
  - {size: [9, 3], mode: bilinear, align_mode: 1}
  - {H: 19, W: 67, mode: bicubic, align_corners: true}
  - {H: 19, W: 37, mode: trilinear, align_corners: true}
zero_size:
  - {H: 0, scale_factor: 2.0}
  - {W: 0, scale_factor: 2.0, mode: bilinear}
grad: [x]
kernels:
  torch: torch.nn.functional.interpolate(x, size, scale_factor, mode, align_corners or None)
  paddle:
    forward: paddle.nn.functional.upsample(x, size, scale_factor, mode, align_corners, align_mode, data_format)
    double_backward: none
    where: mode != "area" or not scale_factor
  jax:
    forward: bindings.jax.vision.resize(x, size, mode)
    where: mode not in ("nearest", "area")   # JAX defines those two in other ways
