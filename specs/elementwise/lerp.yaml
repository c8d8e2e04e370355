inputs:
  x: {shape: any, broadcast: true}
  y: {shape: any, broadcast: true}
  weight: {shape: any, broadcast: true}
dtypes: [float64, float32, float16, bfloat16]
reference: x + weight * (y - x)
grad: [x, y, weight]
kernels:
  torch:
    forward: torch.lerp(x, y, weight)
    accepts: [python_scalars]
    where: '"y" not in numbers'   # only the weight may be a number
  paddle:
    forward: paddle.lerp(x, y, weight)
    accepts: [python_scalars]
    where: '"y" not in numbers'   # only the weight may be a number
    double_backward: none
