aliases: [avg_pool3d]
dims:                             # D, H and W count the places where the window fits
  C: {max: 131}
  D: {min: 1, max: 33}
  H: {min: 1, max: 67}
  W: {min: 1, max: 515}
alone: {C: 577, D: 577, H: 577}
inputs:
  x:
    shape: reference.patches.shape(B, C, [D, H, W], kernel_size, 1, data_format)
attrs:
  kernel_size: [2, 3, [3, 2, 4]]
  stride: [None, 1, 2, [1, 3, 2]]
  padding: [0, 1, [1, 0, 1]]
  ceil_mode: [false, true]
  exclusive: [true, false]        # whether the divisor leaves the padding out
  divisor_override: [None, 5]
  data_format: [NCDHW, NDHWC]
dtypes: [float64, float32, float16, bfloat16]
reference: >-
  reference.pooling.average(x, kernel_size, stride, padding, ceil_mode, not exclusive, divisor_override, data_format)
cases:                            # windows past the padding, and one that would start in it, with no divisor to hide them
  - {H: 4, W: 5, kernel_size: 3, stride: 2, padding: 1, ceil_mode: true}
  - {H: 4, W: 5, kernel_size: 3, stride: 2, padding: 1, ceil_mode: true, exclusive: false}
  - {H: 4, padding: 1, ceil_mode: true}
  - {B: 1, C: 1, D: 9, H: 9, W: 9, kernel_size: 9, stride: 1, values: positive}   # each element is in hundreds of windows
grad: [x]
kernels:
  torch: torch.nn.functional.avg_pool3d(x, kernel_size, stride, padding, ceil_mode, not exclusive, divisor_override)
  paddle:
    forward: >-
      paddle.nn.functional.avg_pool3d(x, kernel_size, stride, padding, ceil_mode, exclusive, divisor_override, data_format)
    double_backward: none
