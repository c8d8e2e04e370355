dims:
  J: [1, 3]                       # above 1, a further axis of each operand
alone: {J: 577}
inputs:
  x: {shape: "[2] * (x_num_col_dims - 1) + [M, K] + [J] * (J > 1)"}
  y: {shape: "([K * J] if y_num_col_dims == 1 else [J, K]) + [N] + [2] * (J > 1)"}
attrs:
  x_num_col_dims: [1, 2]
  y_num_col_dims: [1, 2]
dtypes: [float64, float32, float16, bfloat16, int8]
outputs:
  out: {dtype: {int8: int32}}
reference: reference.matmul.matmul_with_flatten(x, y, x_num_col_dims, y_num_col_dims)
tolerance: {keeps: [limits]}
cases:                            # in int8, sums past what float32 holds exactly
  - {M: 3, K: 4099, N: 2, values: offset}
  - {M: 2, K: 4099, N: 3, values: negative_offset}
grad: [x, y]
kernels:
  torch: bindings.torch.matmul.matmul_with_flatten(x, y, x_num_col_dims, y_num_col_dims)
  paddle:
    forward: paddle._legacy_C_ops.mul(x, y, "x_num_col_dims", x_num_col_dims, "y_num_col_dims", y_num_col_dims)
    double_backward: none
