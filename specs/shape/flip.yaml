inputs:
  x: {shape: any}
attrs:
  axis: {axes_of: x}
dtypes: [float64, float32, float16, bfloat16, int64, bool]
reference: np.flip(x, reference.arrays.axes_of(x, axis))
tolerance: {accuracy: exact, keeps: [limits, signed_zero, subnormals]}
grad: [x]
kernels:
  torch: x.flip(bindings.torch.axes.dims(x, axis))
  paddle: paddle.flip(x, list(range(x.ndim)) if axis is None or not x.ndim else axis)
  jax: jax.numpy.flip(x, bindings.jax.axes.axes(x, axis))
