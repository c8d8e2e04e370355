aliases: [assign_value]
inputs:
  x: {shape: any}
dtypes: [float64, float32, float16, bfloat16, int64, bool]
reference: x
tolerance: {accuracy: exact, keeps: [limits, signed_zero, subnormals]}
grad: [x]
kernels:
  torch: torch.clone(x)
  paddle: paddle.assign(x)
  jax: jax.numpy.copy(x)
