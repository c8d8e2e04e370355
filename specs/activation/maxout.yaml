inputs:
  x: {shape: [N, C * groups if axis == 1 else C, H, W if axis == 1 else W * groups]}
attrs:
  groups: [2, 3, 5]
  axis: [1, -1, 3]
dtypes: [float64, float32, float16, bfloat16]
reference: reference.activation.maxout(x, groups, axis)
tolerance: exact
grad: [x]
kernels:
  torch: bindings.torch.activation.maxout(x, groups, axis)
  paddle:
    forward: paddle.nn.functional.maxout(x, groups, axis)
    double_backward: none
