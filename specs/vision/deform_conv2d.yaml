aliases: [deformable_conv]
dims:                             # H and W count the places where the window fits
  B: {max: 9}
  C: {max: 33}
  F: {max: 33}
  H: {min: 1, max: 4}
  W: {min: 1, max: 19}
  KH: [2, 1]
  KW: [1, 3]
alone: {B: 577, C: 577, H: 577, W: 577, KH: 577, KW: 577, F: 577}
inputs:
  x:
    shape: reference.patches.shape(B, C * deformable_groups * groups, [H, W], [KH, KW], dilation)
  offset:                         # frameworks differ on what a NaN or an infinite position means
    shape: (B, deformable_groups * KH * KW * 2, *reference.resampling.places([H, W], stride, padding))
    range: [-1e12, 1e12]
  weight: {shape: [F * deformable_groups * groups, C * deformable_groups, KH, KW]}
  bias: {shape: [F * deformable_groups * groups], optional: true}
  mask:
    shape: (B, deformable_groups * KH * KW, *offset.shape[2:])
    optional: true
attrs:
  stride: [1, [2, 1]]
  padding: [0, [1, 2]]
  dilation: [1, [1, 2]]
  deformable_groups: [1, 2]
  groups: [1, 3]
dtypes: [float64, float32, float16, bfloat16]
reference: >-
  reference.resampling.deform_conv2d(x, offset, weight, bias, mask, stride, padding, dilation, deformable_groups, groups)
cases:
  - {B: 1, C: 1, F: 1, H: 9, W: 131, KW: 3}
grad: [x, offset, weight, bias, mask]
kernels:
  torch:
    forward: >-
      bindings.torch.vision.deform_conv2d(
      x, offset, weight, bias, mask, stride, padding, dilation, deformable_groups, groups)
    accepts: [omitted_inputs]
    double_backward: none
  paddle:
    forward: >-
      paddle.vision.ops.deform_conv2d(x, offset, weight, bias, stride, padding, dilation, deformable_groups, groups, mask)
    accepts: [omitted_inputs]
    double_backward: none
