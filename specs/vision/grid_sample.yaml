dims:                             # the output is P by 4 * Q, so that even small cases fill a vector
  B: {max: 9}
  C: {max: 67}
  H: {min: 1, max: 33}
  W: {min: 1, max: 259}
  P: {max: 9}
  Q: {max: 67}
alone: {B: 577, C: 577, H: 577, W: 577, P: 577, Q: 577}
inputs:
  x: {shape: [[B, C, H, W], [B, C, 3, H, W]]}
  grid:                           # frameworks differ on what a NaN or an infinite coordinate means
    shape: (B, P, 4 * Q, 2) if x.ndim == 4 else (B, 2, P, 4 * Q, 3)
    range: [-1e12, 1e12]
attrs:
  mode: [bilinear, nearest, bicubic]
  padding_mode: [zeros, border, reflection]
  align_corners: [false, true]
requires: x.ndim == 4 or mode != "bicubic"
dtypes: [float64, float32, float16, bfloat16]
outputs:
  out:
    ignore: reference.resampling.grid_undecided(x, grid, mode, padding_mode, align_corners, dtype)
reference: reference.resampling.grid_sample(x, grid, mode, padding_mode, align_corners)
accumulates: 16 if mode == "bicubic" else 2 ** (x.ndim - 2)
tolerance:
  floor: reference.resampling.floor(x)
  grad: {floor: "abs(x).max(initial=0)"}   # past a border every tap reads one pixel, and their slopes cancel
cases:                            # enough points to reflect off every edge
  - {H: 5, P: 9, Q: 5, mode: bicubic, padding_mode: reflection, align_corners: true}
  - {H: 5, P: 9, Q: 5, mode: nearest, padding_mode: reflection}
grad: [x, grid]
kernels:
  torch: torch.nn.functional.grid_sample(x, grid, mode, padding_mode, align_corners)
  paddle:
    forward: paddle.nn.functional.grid_sample(x, grid, mode, padding_mode, align_corners)
    double_backward: none
    where: mode != "bicubic"
