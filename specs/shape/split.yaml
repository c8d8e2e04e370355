inputs:
  x: {shape: [..., N]}
attrs:
  sections: {values: reference.shape_arguments.partitions(length(x, axis))}
  axis: {axis_of: x, default: 0}
dtypes: [float64, float32, float16, bfloat16, int64, bool]
outputs:
  out: {may_alias: x}
reference: reference.shape.split(x, sections, axis)
tolerance: {accuracy: exact, keeps: [limits, signed_zero, subnormals]}
grad: [x]
kernels:
  torch: torch.split(x, sections, axis)
  paddle: paddle.split(x, sections, axis)
  jax: jax.lax.split(x, sections, axis)
