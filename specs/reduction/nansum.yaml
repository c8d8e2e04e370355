inputs:
  x: {shape: any, make: reference.reduction_inputs.with_gaps(rng, x, axis)}
attrs:
  axis: {axes_of: x}
  keepdim: [false, true]
dtypes: [float64, float32, float16, bfloat16]
reference: reference.reduction.nansum(x, axis, keepdim)
tolerance: {keeps: [limits]}
grad: [x]
kernels:
  torch: torch.nansum(x, axis, keepdim)
  paddle: paddle.nansum(x, axis, keepdim=keepdim)
  jax: jax.numpy.nansum(x, bindings.jax.axes.axes(x, axis), keepdims=keepdim)
