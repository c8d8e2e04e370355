inputs:
  x:
    shape:
      - [N, 'C if data_format == "NCHW" else L', ..., 'L if data_format == "NCHW" else C']
      - [N, C]
  running_mean: {shape: [C]}
  running_var: {shape: [C], range: [0, inf]}
  weight: {shape: [C], optional: true}
  bias: {shape: [C], optional: true}
attrs:
  training: [true, false]
  momentum: [0.1, 0.75]           # the share of the batch, as in torch
  eps: [1e-5, 1e-3]
  data_format: [NCHW, NHWC]
dtypes: [float64, float32, float16, bfloat16]
requires: not (training and x.size == C > 0)   # one value has no unbiased variance
outputs:
  out:
  new_mean: {in_place: running_mean, grad: false}
  new_var: {in_place: running_var, grad: false}
reference: >-
  reference.channel_norm.batch_norm(x, running_mean, running_var, weight, bias, training, momentum, eps, data_format)
grad: [x, weight, bias]
kernels:
  torch:
    forward: torch.nn.functional.batch_norm(x, running_mean, running_var, weight, bias, training, momentum, eps)
    accepts: [omitted_inputs]
    accuracy: native              # the statistics are rounded to the type of the parameters
  paddle:
    forward: >-
      bindings.paddle.norm.batch_norm(x, running_mean, running_var, weight, bias, training, momentum, eps, data_format)
    accepts: [omitted_inputs]
    where: ndim <= 5
