inputs:
  x: {shape: any}
attrs:
  axis: {axis_of: x, flatten: true}
dtypes: [float64, float32, float16, bfloat16, int64]
reference: reference.scan.cumsum(x, axis)
tolerance: {keeps: [limits]}
grad: [x]
kernels:
  torch: torch.cumsum(x, axis)
  paddle:
    forward: paddle.cumsum(x, axis)
    double_backward: none
    accepts: [axis_none]
  jax:
    forward: bindings.jax.axes.scan(jax.numpy.cumsum, x, axis)
    accepts: [axis_none]
