inputs:
  a: {shape: [M, K], dtype: [float8_e4m3fn, float8_e5m2]}
  b: {shape: [K, N], dtype: [float8_e4m3fn, float8_e5m2]}
  # One scale for each operand, or one for each row of a and each column of b.
  scale_a: {shape: [[], [M, 1]], dtype: float32, range: [1e-3, 8]}
  scale_b: {shape: "[1, N] if scale_a.ndim else []", dtype: float32, range: [1e-3, 8]}
  bias: {shape: [N], optional: true}
dtypes: [bfloat16, float16, float32, float8_e4m3fn]   # of the bias and the result
# A float8 result saturates at 448, even from infinity. The others overflow to infinity.
reference: reference.casts.saturated(reference.matmul.linear(a * scale_a, b * scale_b, bias), dtype)
cases:
  - {M: 5, K: 1031, N: 19, values: x8}
kernels:
  torch:
    forward: bindings.torch.matmul.scaled_matmul(a, b, scale_a, scale_b, bias, dtype)
    accepts: [omitted_inputs]
  paddle:
    forward: bindings.paddle.matmul.scaled_matmul(a, b, scale_a, scale_b, bias, dtype)
    accepts: [omitted_inputs]
    dtypes: [bfloat16, float16]
    where: scale_a.ndim == 0
