inputs:
  x: {shape: any, broadcast: true, range: [0, inf]}   # the shape parameter
  y: {shape: any, broadcast: true, range: [0, inf]}
requires: max(x.size, y.size) < 5000 or x.ndim == 1   # each element costs a series
dtypes: [float64, float32, float16, bfloat16]
reference: reference.incomplete_gamma.regularised(x, y, upper=True)
tolerance:
  out: {floor: reference.incomplete_gamma.cancelling(x, y, out, upper=True)}
grad: [y]                         # neither torch nor Paddle differentiates by x
kernels:
  torch: torch.special.gammaincc(x, y)
  paddle:
    forward: paddle.gammaincc(x, y)
    double_backward: none
  jax: jax.scipy.special.gammaincc(x, y)
