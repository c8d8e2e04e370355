inputs:
  x: {shape: any}
attrs:
  min: [-1, None, 0, 0.375]
  max: [1, None, 0.375, 6]
requires: (min, max) != (None, None) and reference.creation.holds(dtype, min, max)
dtypes: [float64, float32, float16, bfloat16, int64, int32]
reference: reference.elementwise.clip(x, min, max)
tolerance: {accuracy: exact, keeps: [limits]}
cases:                            # x at both bounds, where the result is constant
  - {x: [9, 37], min: 0.375, max: 0.375, values: dyadic}
grad: [x]
kernels:
  torch: torch.clip(x, min, max)
  paddle: paddle.clip(x, min, max)
  jax: jax.numpy.clip(x, min, max)
