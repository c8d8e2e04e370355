inputs:
  x: {shape: [..., D]}
attrs:
  axes: {values: reference.slices.axis_sets(x)}
  starts: {values: reference.slices.starts(x, axes)}
  ends: {values: reference.slices.ends(x, axes)}
dtypes: [float64, float32, float16, bfloat16, int64]
outputs:
  out: {may_alias: x}
reference: x[reference.slices.region(x, axes, starts, ends)]
tolerance: {accuracy: exact, keeps: [limits]}
grad: [x]
kernels:
  torch: x[reference.slices.region(x, axes, starts, ends)]
  paddle: paddle.slice(x, axes, starts, ends)
  jax: x[reference.slices.region(x, axes, starts, ends)]
