aliases: [max_pool2d_with_indices]
dims:                             # H and W count the places where the window fits
  C: {max: 131}
  H: {min: 1, max: 131}
  W: {min: 1, max: 1031}
alone: {C: 577, H: 577}
inputs:
  x:
    shape: reference.patches.shape(B, C, [H, W], kernel_size, dilation)
attrs:
  kernel_size: [2, 3, [2, 5]]
  stride: [None, 1, 2, [3, 1]]
  padding: [0, 1, [0, 1]]
  dilation: [1, [2, 1]]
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
  - {B: 1, C: 2, H: 33, W: 33, kernel_size: 31, stride: 1, values: positive}   # each element is in hundreds of windows
grad: [x]
kernels:
  torch: torch.nn.functional.max_pool2d_with_indices(x, kernel_size, stride, padding, dilation, ceil_mode)
  paddle:
    forward: >-
      bindings.paddle.conv_pool.with_long_indices(
      paddle.nn.functional.max_pool2d(x, kernel_size, stride, padding, return_mask=true, ceil_mode=ceil_mode))
    double_backward: none
