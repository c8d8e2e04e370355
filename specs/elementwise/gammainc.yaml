inputs:
  x: {shape: any, broadcast: true, range: [0, inf]}   # the shape parameter
  y: {shape: any, broadcast: true, range: [0, inf]}
requires: max(x.size, y.size) < 5000 or x.ndim == 1   # each element costs a series
dtypes: [float64, float32, float16, bfloat16]
reference: reference.incomplete_gamma.regularised(x, y, upper=False)
tolerance:
  out: {floor: reference.incomplete_gamma.cancelling(x, y, out, upper=False)}
grad: [y]                         # neither torch nor Paddle differentiates by x
kernels:
  torch: torch.special.gammainc(x, y)
  paddle:
    forward: paddle.gammainc(x, y)
    double_backward: none
  jax: jax.scipy.special.gammainc(x, y)
