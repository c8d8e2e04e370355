inputs:
  x: {shape: any}
attrs:
  axis: {axis_of: x, flatten: true}
dtypes: [float64, float32, float16, bfloat16]
reference: reference.scan.logcumsumexp(x, axis)
tolerance: {keeps: [limits]}
grad: [x]
kernels:
  torch: torch.logcumsumexp(x, axis)
  paddle:
    forward: paddle.logcumsumexp(x, axis)
    double_backward: none
    accepts: [axis_none]
  jax:
    forward: bindings.jax.scan.logcumsumexp(x, axis)
    accepts: [axis_none]
