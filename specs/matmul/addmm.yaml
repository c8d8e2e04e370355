inputs:
  input: {shape: [[M, N], [N], [M, 1], [1, N], [1]]}
  x: {shape: [M, K]}
  y: {shape: [K, N]}
attrs:
  beta: [1.0, 0.0, 1.7]
  alpha: [1.0, -0.3]
dtypes: [float64, float32, float16, bfloat16]
reference: beta * input + alpha * (x @ y)
grad: [input, x, y]
kernels:
  torch: torch.addmm(input, x, y, beta=beta, alpha=alpha)
  paddle:
    forward: paddle.addmm(input, x, y, beta, alpha)
    double_backward: none
