inputs: {}
attrs:
  start: [0, -4.5, 3, 0.1]
  stop: [4, 0, -3.25, 30]
  num: [9, 1, 2, 128, 1031, 65539]
  base: [10.0, 2.0, 0.5, 2.718281828459045]
dtypes: [float64, float32, float16, bfloat16]
reference: reference.creation.logspace(start, stop, num, base)
zero_size:
  - {num: 0}
kernels:
  torch: torch.logspace(start, stop, num, base, dtype=dtype, device=device)
  paddle: paddle.logspace(start, stop, num, base, dtype)
  jax: jax.numpy.logspace(start, stop, num, base=base, dtype=dtype)
