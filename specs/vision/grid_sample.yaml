dims:                             # the output is P by Q
  B: {max: 33}
  C: {max: 131}
  P: {max: 67}
  W: {min: 1, max: 259}
  H: {min: 1, max: 67}
  Q: {max: 1031}
inputs:
  x: {shape: [[B, C, H, W], [B, C, 3, H, W]]}
  grid:                           # frameworks differ on what a NaN or an infinite coordinate means
    shape: (B, P, Q, 2) if x.ndim == 4 else (B, 2, P, Q, 3)
    range: [-1e12, 1e12]
attrs:
  mode: [bilinear, nearest, bicubic]
  padding_mode: [zeros, border, reflection]
  align_corners: [false, true]
requires: x.ndim == 4 or mode != "bicubic"
dtypes: [float64, float32, float16, bfloat16]
reference: reference.resampling.grid_sample(x, grid, mode, padding_mode, align_corners)
accumulates: 16 if mode == "bicubic" else 2 ** (x.ndim - 2)
tolerance:
  floor: reference.resampling.largest(x)
cases:                            # enough points to reflect off every edge
  - {P: 9, Q: 19, mode: bicubic, padding_mode: reflection, align_corners: true}
  - {P: 9, Q: 19, mode: nearest, padding_mode: reflection}
grad: [x, grid]
kernels:
  torch: torch.nn.functional.grid_sample(x, grid, mode, padding_mode, align_corners)
  paddle:
    forward: paddle.nn.functional.grid_sample(x, grid, mode, padding_mode, align_corners)
    double_backward: none
    where: mode != "bicubic"
