inputs:
  x: {shape: any, make: reference.reduction_inputs.with_one_exception(rng, x, axis, usual=false)}
attrs:
  axis: {axes_of: x}
  keepdim: [false, true]
dtypes: [bool, float64, float32, float16, bfloat16, int64]
reference: x.any(reference.arrays.axes_of(x, axis), keepdims=keepdim)
tolerance: exact
kernels:
  torch: torch.any(x, axis, keepdim)
  paddle: paddle.any(x, axis, keepdim)
  jax: jax.numpy.any(x, bindings.jax.axes.axes(x, axis), keepdims=keepdim)
