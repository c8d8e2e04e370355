dims:
  C: {max: 131}
  D: {min: 1, max: 33}
  H: {min: 1, max: 67}
  W: {min: 1, max: 515}
alone: {C: 577, D: 577, H: 577}
inputs:
  x: {shape: reference.images.shape(data_format, B, C, D, H, W)}
attrs:
  output_size: [[2, 3, 2], 1, 5, [None, 2, None], [1, 7, 2]]
  data_format: [NCDHW, NDHWC]
dtypes: [float64, float32, float16, bfloat16]
reference: reference.pooling.adaptive_average(x, output_size, data_format)
cases:
  - {B: 1, C: 2, H: 37, W: 67, output_size: 1, values: positive}   # a global pool has a kernel of its own
  - {B: 1, C: 1, D: 22, H: 28, W: 26, output_size: [21, 13, 22]}   # a float32 scale misplaces these windows
zero_size:
  - {output_size: [2, 0, 2]}
grad: [x]
kernels:
  torch: torch.nn.functional.adaptive_avg_pool3d(x, output_size)
  paddle:
    forward: paddle.nn.functional.adaptive_avg_pool3d(x, output_size, data_format)
    double_backward: none
