inputs:
  x: {shape: [[N, C, ...], [N]]}
  weight: {shape: [["1 if x.ndim < 2 else x.shape[1 if data_format == 'NCHW' else -1]"], [1]]}
attrs:
  data_format: [NCHW, NHWC]
dtypes: [float64, float32, float16, bfloat16]
reference: reference.activation.prelu(x, weight, data_format)
grad: [x, weight]
kernels:
  torch: torch.nn.functional.prelu(x, weight)
  paddle:
    forward: paddle.nn.functional.prelu(x, weight, data_format)
    double_backward: none
