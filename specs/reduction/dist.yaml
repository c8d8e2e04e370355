inputs:
  x: {shape: any, broadcast: true}
  y: {shape: any, broadcast: true}
attrs:
  p: [2.0, 1.0, inf, -inf, 0.0, 3.0, 0.5, -1.0]
dtypes: [float64, float32, float16, bfloat16]
reference: reference.reduction.vector_norm(x - y, p)
requires: x.size * y.size > 0 or 0 <= p < inf    # the other norms of nothing have no agreed value
tolerance: {keeps: [limits]}
grad: [x, y]
kernels:
  torch: torch.dist(x, y, p)
  paddle:
    forward: paddle.dist(x, y, p)
    double_backward: none
