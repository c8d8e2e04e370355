dims:
  C: {max: 131}
  H: {min: 1, max: 131}
  W: {min: 1, max: 1031}
alone: {C: 577, H: 577}
inputs:
  x: {shape: reference.images.shape(data_format, B, C, H, W)}
attrs:
  output_size: [[3, 2], 1, 7, [None, 3], [2, 11]]
  data_format: [NCHW, NHWC]
dtypes: [float64, float32, float16, bfloat16]
reference: reference.pooling.adaptive_average(x, output_size, data_format)
cases:
  - {B: 1, C: 2, H: 37, W: 67, output_size: 1, values: positive}   # a global pool has a kernel of its own
  - {B: 1, C: 2, H: 28, W: 52, output_size: [13, 22]}   # a float32 scale misplaces these windows
zero_size:
  - {output_size: [0, 2]}
grad: [x]
kernels:
  torch: torch.nn.functional.adaptive_avg_pool2d(x, output_size)
  paddle: paddle.nn.functional.adaptive_avg_pool2d(x, output_size, data_format)
