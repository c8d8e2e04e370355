inputs: {}
attrs:
  shape: [(3, 5), (), (1,), (9,), (67, 131), (2, 3, 1, 2, 2, 3), (65539,)]
dtypes: [float64, float32, float16, bfloat16, int64, bool]
outputs:
  out: {invariant: out.size}      # its values are arbitrary
reference: reference.creation.full(shape, 0, dtype)
zero_size:
  - {shape: [0]}
  - {shape: [0, 3]}
  - {shape: [2, 3, 0]}
kernels:
  torch: torch.empty(shape, dtype=dtype, device=device)
  paddle: paddle.empty(shape, dtype)
  jax: jax.numpy.empty(shape, dtype)
