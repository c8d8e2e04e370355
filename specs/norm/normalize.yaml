inputs:
  x: {shape: any}
attrs:
  p: [2.0, 1.0, 3.0, inf]
  axis: {axis_of: x}
  eps: [1e-12, 2.25]
dtypes: [float64, float32, float16, bfloat16]
reference: reference.norm.normalize(x, p, axis, eps)
grad: [x]
kernels:
  torch:
    forward: torch.nn.functional.normalize(x, p, axis, eps)
    accuracy: native              # a norm and a division, with a rounding between them
  paddle:
    forward: paddle.nn.functional.normalize(x, p, axis, eps)
    double_backward: none
    accuracy: native
