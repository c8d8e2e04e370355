inputs:
  x: {shape: [..., D]}
  value: {shape: "reference.slices.blank(x)[reference.slices.region(x, axes, starts, ends, strides)].shape"}
attrs:
  axes: {values: reference.slices.axis_sets(x)}
  starts: {values: reference.slices.starts(x, axes)}
  ends: {values: reference.slices.ends(x, axes)}
  strides: {values: reference.slices.strides(axes)}
dtypes: [float64, float32, float16, bfloat16, int64]
reference: reference.slices.set_value(x, value, reference.slices.region(x, axes, starts, ends, strides))
tolerance: {accuracy: exact, keeps: [limits]}
grad: [x, value]
kernels:
  torch: bindings.torch.indexing.slice_scatter(x, value, axes, starts, ends, strides)
  paddle:
    forward: paddle.slice_scatter(x, value, axes, starts, ends, strides)
    double_backward: none
  jax: x.at[reference.slices.region(x, axes, starts, ends, strides)].set(value)
