aliases: [fill_constant]
inputs: {}
attrs:
  shape: [(3, 5), (), (1,), (9,), (67, 131), (2, 3, 1, 2, 2, 3), (65539,)]
  fill_value: [1, 0, -7, 0.1, -0.0, 60001.5, 1e-6, -inf, nan, 9007199254740993]
requires: reference.creation.holds(dtype, fill_value)
dtypes: [float64, float32, float16, bfloat16, complex64, int64, int32, bool]
reference: reference.creation.full(shape, fill_value, dtype)
tolerance: {accuracy: exact, keeps: [signed_zero]}
zero_size:
  - {shape: [0]}
  - {shape: [0, 3]}
  - {shape: [2, 3, 0]}
kernels:
  torch: torch.full(shape, fill_value, dtype=dtype, device=device)
  paddle: paddle.full(shape, fill_value, dtype)
  jax: jax.numpy.full(shape, fill_value, dtype)
