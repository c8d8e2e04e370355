inputs:
  x: {shape: [K if trans_x else M, M if trans_x else K]}
  y: {shape: [N if trans_y else K, K if trans_y else N]}
  bias: {shape: [N]}
attrs:
  trans_x: [false, true]
  trans_y: [false, true]
  activation: [None, relu, gelu]
dtypes: [float64, float32, float16, bfloat16]
reference: reference.fused.linear_activation(x, y, bias, trans_x, trans_y, activation)
grad: [x, y, bias]
kernels:
  torch: bindings.torch.fused.linear_activation(x, y, bias, trans_x, trans_y, activation)
  paddle:
    forward: paddle.incubate.nn.functional.fused_linear_activation(x, y, bias, trans_x, trans_y, activation)
    double_backward: none
