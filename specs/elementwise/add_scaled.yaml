# add with `alpha`. It is an op of its own because add is exact, and the product here may be rounded.
inputs:
  x: {shape: any, broadcast: true}
  y: {shape: any, broadcast: true}
attrs:
  alpha: [3, -1, 0.375, 1]
requires: reference.creation.holds(dtype, alpha)
dtypes: [float64, float32, float16, bfloat16, complex64, int64, int32]
reference: x + alpha * y
tolerance: {keeps: [limits]}
grad: [x, y]
kernels:
  torch:
    forward: torch.add(x, y, alpha=alpha)
    accepts: [python_scalars]
  paddle: paddle.add(x, y, alpha=alpha)
