inputs: {}
attrs:
  num_rows: [3, 1, 9, 131, 259]
  num_columns: [None, 1, 5, 129, 1031]
dtypes: [float64, float32, float16, bfloat16, int64, int32]
reference: reference.creation.eye(num_rows, num_columns, dtype)
tolerance: exact
cases:
  - {num_rows: 2051}              # past the whole numbers that float16 holds
zero_size:
  - {num_rows: 0}
  - {num_rows: 0, num_columns: 3}
  - {num_rows: 3, num_columns: 0}
kernels:
  torch: bindings.torch.creation.eye(num_rows, num_columns, dtype, device)
  paddle: paddle.eye(num_rows, num_columns, dtype)
  jax: jax.numpy.eye(num_rows, num_columns, dtype=dtype)
