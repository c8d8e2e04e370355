inputs:
  x: {shape: any, make: reference.histogram.clear_of_edges(x, bins, min, max)}
  weight: {shape: x.shape, optional: true}
attrs:
  bins: [100, 16, 7, 1]
  min: [0, -2]
  max: [0, 2, 300]
  density: [false, true]
dtypes: [float64, float32, float16, bfloat16, int64]
outputs:
  out:                            # with no spread, the data lie on the middle edge, which rounding may put either way
    ignore: min == max and bins % 2 == 0 and x.size > 0 and x.min() == x.max() and "float" in dtype
reference: reference.histogram.histogram(x, bins, min, max, density, weight)
requires: not density or dtype != "int64"         # its dtype would be each framework's own choice
accumulates: bins if weight is None else bins + x.size
kernels:
  torch: torch.histc(x, bins, min, max).long()
  paddle:
    forward: paddle.histogram(x, bins, min, max, density=density)
    where: not density or dtype == "float32"       # its density is always float32
  jax: bindings.jax.reduction.histogram(x, bins, min, max, density)
  torch_weighted:
    backend: torch
    forward: torch.histogram(x, bins, range=(min, max) if min < max else None, weight=weight, density=density).hist
    dtypes: [float64, float32]
    device: cpu
    where: min < max or not density                # unlike histc, it widens equal bounds by only 0.5
  paddle_weighted:
    backend: paddle
    forward: paddle.histogram(x, bins, min, max, weight, density)
    dtypes: [float32]                              # its sums are always float32
  jax_weighted:
    backend: jax
    forward: bindings.jax.reduction.histogram(x, bins, min, max, density, weight)
    dtypes: [float64, float32, float16, bfloat16]
