inputs:
  x: {shape: any, make: reference.reduction_inputs.with_one_exception(rng, x, axis, usual=true)}
attrs:
  axis: {axes_of: x}
  keepdim: [false, true]
dtypes: [bool, float64, float32, float16, bfloat16, int64]
reference: x.all(reference.arrays.axes_of(x, axis), keepdims=keepdim)
tolerance: exact
kernels:
  torch: torch.all(x, axis, keepdim)
  paddle: paddle.all(x, axis, keepdim)
  jax: jax.numpy.all(x, bindings.jax.axes.axes(x, axis), keepdims=keepdim)
