inputs:
  x: {shape: [..., M, K]}
  weight: {shape: "[N, K] if transpose_weight else [K, N]"}
  bias: {shape: [N], optional: true}
attrs:
  transpose_weight: [false, true]
dtypes: [float64, float32, float16, bfloat16]
reference: reference.matmul.linear(x, weight, bias, transpose_weight)
grad: [x, weight, bias]
kernels:
  torch:
    forward: bindings.torch.fused.linear_activation(x, weight, bias, False, transpose_weight, None)
    accepts: [omitted_inputs]
  paddle:
    forward: paddle.incubate.nn.functional.fused_linear(x, weight, bias, transpose_weight)
    double_backward: none
    accepts: [omitted_inputs]
