inputs:
  x: {shape: [..., N]}
attrs:
  shape: [(-1, 3), (2,), (2, 1, 3)]
  value: [1, -7, 0.1, -inf]
  input_dim_idx: {values: range(x.ndim)}
  output_dim_idx: {values: "[0] if -1 in shape else range(len(shape))"}
requires: reference.creation.holds(dtype, value)
dtypes: [float64, float32, float16, bfloat16, int64]
reference: reference.creation.full_batch_size_like(x, shape, value, input_dim_idx, output_dim_idx, dtype)
tolerance: exact
kernels:
  torch: bindings.torch.creation.full_batch_size_like(x, shape, value, input_dim_idx, output_dim_idx)
  paddle: bindings.paddle.creation.full_batch_size_like(x, shape, value, input_dim_idx, output_dim_idx)
