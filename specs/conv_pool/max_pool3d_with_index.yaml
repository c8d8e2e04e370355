aliases: [max_pool3d_with_indices]
dims:                             # D, H and W count the places where the window fits
  C: {max: 131}
  D: {min: 1, max: 33}
  H: {min: 1, max: 67}
  W: {min: 1, max: 515}
alone: {C: 577, D: 577, H: 577}
inputs:
  x:
    shape: reference.patches.shape(B, C, [D, H, W], kernel_size, dilation)
attrs:
  kernel_size: [2, 3, [3, 2, 4]]
  stride: [None, 1, 2, [1, 3, 2]]
  padding: [0, 1, [1, 0, 1]]
  dilation: [1, [1, 2, 2]]
  ceil_mode: [false, true]
dtypes: [float64, float32, float16, bfloat16]
outputs:
  out:
  indices:
    dtype: int64
    invariant: reference.pooling.chosen(x, indices, kernel_size, stride, padding, dilation, ceil_mode)
reference: reference.pooling.maximum(x, kernel_size, stride, padding, dilation, ceil_mode)
branch: (reference.pooling.at(x, indices), indices)
tolerance: exact
cases:                            # a last window that would start in the padding
  - {H: 4, padding: 1, ceil_mode: true}
grad: [x]
kernels:
  torch: torch.nn.functional.max_pool3d_with_indices(x, kernel_size, stride, padding, dilation, ceil_mode)
  paddle:
    forward: >-
      bindings.paddle.conv_pool.with_long_indices(
      paddle.nn.functional.max_pool3d(x, kernel_size, stride, padding, return_mask=true, ceil_mode=ceil_mode))
    double_backward: none
