dims:                             # H and W count the places where the window fits
  C: {max: 131}
  H: {min: 1, max: 131}
  W: {min: 1, max: 1031}
alone: {C: 577, H: 577}
inputs:
  x:
    shape: reference.patches.shape(B, C, [H, W], kernel_size, 1, data_format)
attrs:
  kernel_size: [2, 3, [2, 5]]
  stride: [None, 1, 2, [3, 1]]
  padding: [0, 1, [0, 1]]
  ceil_mode: [false, true]
  count_include_pad: [true, false]
  divisor_override: [None, 5]
  data_format: [NCHW, NHWC]
dtypes: [float64, float32, float16, bfloat16]
reference: >-
  reference.pooling.average(x, kernel_size, stride, padding, ceil_mode, count_include_pad, divisor_override, data_format)
cases:                            # windows past the padding, and one that would start in it, with no divisor to hide them
  - {H: 4, W: 5, kernel_size: 3, stride: 2, padding: 1, ceil_mode: true}
  - {H: 4, W: 5, kernel_size: 3, stride: 2, padding: 1, ceil_mode: true, count_include_pad: false}
  - {H: 4, padding: 1, ceil_mode: true}
  - {B: 1, C: 2, H: 33, W: 33, kernel_size: 31, stride: 1, values: positive}   # each element is in hundreds of windows
grad: [x]
kernels:
  torch: torch.nn.functional.avg_pool2d(x, kernel_size, stride, padding, ceil_mode, count_include_pad, divisor_override)
  paddle: >-
    paddle.nn.functional.avg_pool2d(
    x, kernel_size, stride, padding, ceil_mode, not count_include_pad, divisor_override, data_format)
