aliases: [CustomLinearForward, PtenLinearForward]
inputs:
  x: {shape: [..., K]}
  weight: {shape: [K, N]}         # as in Paddle; torch's is its transpose
  bias: {shape: [N], optional: true}
dtypes: [float64, float32, float16, bfloat16]
reference: reference.matmul.linear(x, weight, bias)
large:                            # Qwen2.5 7B's q projection in prefill, and its MLP in decoding
  - {x: [2, 1024, 3584], N: 3584}
  - {x: [16, 1, 3584], N: 18944}
grad: [x, weight, bias]
kernels:
  torch:
    forward: torch.nn.functional.linear(x, weight.T, bias)
    accepts: [omitted_inputs]
  paddle:
    forward: paddle.nn.functional.linear(x, weight, bias)
    accepts: [omitted_inputs]
