inputs:
  x: {shape: any, make: reference.histogram.clear_of_edges(x, bins, min, max)}
attrs:
  bins: [100, 16, 7, 1]
  min: [0, -2]
  max: [0, 2, 300]
  density: [false, true]
dtypes: [float64, float32, float16, bfloat16, int64]
reference: reference.histogram.histogram(x, bins, min, max, density)
requires: not density or dtype != "int64"         # its dtype would be each framework's own choice
accumulates: bins
kernels:
  torch: torch.histc(x, bins, min, max).long()
  paddle:
    forward: paddle.histogram(x, bins, min, max, density=density)
    where: not density or dtype == "float32"       # its density is always float32
  jax: bindings.jax.reduction.histogram(x, bins, min, max, density)
