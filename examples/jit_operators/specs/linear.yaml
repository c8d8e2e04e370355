inputs:
  x: {shape: [M, K]}
  weight: {shape: [K, N]}
  bias: {shape: [N]}
dtypes: [float64, float32]
reference: x @ weight + bias
accumulates: K + 1
grad: [x, weight, bias]
kernels:
  torch: torch_operators.linear(x, weight, bias)
  paddle:
    forward: paddle_operators.linear(x, weight, bias)
    double_backward: none         # paddle_operators.cc registers no PD_BUILD_DOUBLE_GRAD_OP for it
