inputs:                           # C counts the channels of one group
  x:
    shape:
      - [N, 'C * num_groups if data_format == "NCHW" else L', ..., 'L if data_format == "NCHW" else C * num_groups']
      - [N, C * num_groups]
  weight: {shape: [C * num_groups], optional: true}
  bias: {shape: [C * num_groups], optional: true}
attrs:
  num_groups: [2, 1, 3]
  eps: [1e-5, 1e-3]
  data_format: [NCHW, NHWC]
dtypes: [float64, float32, float16, bfloat16]
requires: x.size != num_groups    # torch refuses a single sample with one value in each group
reference: reference.channel_norm.group_norm(x, weight, bias, num_groups, eps, data_format)
cases:                            # images far from 0, where a variance in one pass cancels
  - {x: [2, 6, 5, 7], weight: [6], bias: [6], C: 3, values: offset}
grad: [x, weight, bias]
kernels:
  torch:
    forward: torch.nn.functional.group_norm(x, num_groups, weight, bias, eps)
    accepts: [omitted_inputs]
    accuracy: native              # on a GPU, the statistics are rounded to the storage type
  paddle:
    forward: paddle.nn.functional.group_norm(x, num_groups, eps, weight, bias, data_format)
    double_backward: none
    accepts: [omitted_inputs]
