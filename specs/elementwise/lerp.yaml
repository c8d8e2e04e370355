inputs:
  x: {shape: any, broadcast: true}
  y: {shape: any, broadcast: true}
  weight: {shape: any, broadcast: true}
dtypes: [float64, float32, float16, bfloat16]
reference: x + weight * (y - x)
grad: [x, y, weight]
kernels:
  torch: torch.lerp(x, y, weight)
  paddle:
    forward: paddle.lerp(x, y, weight)
    double_backward: none
