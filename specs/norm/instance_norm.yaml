inputs:
  x: {shape: [N, C, ..., L]}
  weight: {shape: [C], optional: true}
  bias: {shape: [C], optional: true}
attrs:
  eps: [1e-5, 1e-3]
dtypes: [float64, float32, float16, bfloat16]
requires: np.prod(x.shape[2:]) != 1   # torch refuses to normalise a single value
reference: reference.channel_norm.group_norm(x, weight, bias, C, eps)
grad: [x, weight, bias]
kernels:
  torch:
    forward: torch.nn.functional.instance_norm(x, weight=weight, bias=bias, eps=eps)
    accepts: [omitted_inputs]
    accuracy: native              # the statistics are rounded to the type of the parameters
  paddle:
    forward: paddle.nn.functional.instance_norm(x, weight=weight, bias=bias, eps=eps)
    accepts: [omitted_inputs]
    where: ndim <= 5
