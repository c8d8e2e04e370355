# A scale factor that leaves every length as it is, once that is rounded down. The result is then a copy.
dims:
  C: {max: 67}
  H: {min: 1, max: 67}
  W: {min: 1, max: 259}
alone: {C: 577, H: 577, W: 577}
inputs:
  x: {shape: reference.images.shape(data_format, B, C, H, W)}
attrs:
  scale_factor: {values: "[1 + 0.5 / max(H, W, 1), 1.0]"}
  mode: [nearest, bilinear, bicubic]
  align_corners: [false, true]
  data_format: [NCHW, NHWC]
requires: not (align_corners and mode == "nearest")
dtypes: [float64, float32, float16, bfloat16]
outputs:
  out: {ignore: not np.isfinite(x).all()}   # a kernel may give the neighbours a weight of zero
reference: x.copy()
grad: [x]
kernels:
  torch: torch.nn.functional.interpolate(x, None, scale_factor, mode, align_corners or None)
  paddle:
    forward: paddle.nn.functional.interpolate(x, None, scale_factor, mode, align_corners, data_format=data_format)
    double_backward: none
