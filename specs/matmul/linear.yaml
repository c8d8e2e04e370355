aliases: [CustomLinearForward, PtenLinearForward]
inputs:
  x: {shape: [..., K]}
  weight: {shape: [K, N]}         # as in Paddle; torch's is its transpose
  bias: {shape: [N], optional: true}
dtypes: [float64, float32, float16, bfloat16]
reference: reference.matmul.linear(x, weight, bias)
grad: [x, weight, bias]
kernels:
  torch:
    forward: torch.nn.functional.linear(x, weight.T, bias)
    accepts: [omitted_inputs]
  paddle:
    forward: paddle.nn.functional.linear(x, weight, bias)
    accepts: [omitted_inputs]
