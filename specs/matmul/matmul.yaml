aliases: [matmul_v2]
inputs:
  x:
    shape:
      - [..., K if transpose_x else M, M if transpose_x else K]
      - [K]
    broadcast: true
  y:
    shape:
      - [..., N if transpose_y else K, K if transpose_y else N]
      - [K]
    broadcast: true
attrs:
  transpose_x: [false, true]
  transpose_y: [false, true]
dtypes: [float64, float32, float16, bfloat16, complex64, int8]
outputs:
  out: {dtype: {int8: int32}}
reference: reference.matmul.matmul(x, y, transpose_x, transpose_y)
tolerance: {keeps: [limits]}
cases:                            # in int8, sums past what float32 holds exactly
  - {M: 3, K: 4099, N: 2, values: offset}
  - {M: 2, K: 4099, N: 3, values: negative_offset}
  # With its elements given, a case gets second derivatives too.
  - {x: {values: [1, -2]}, y: {values: [[[[1, 2], [3, -1]]], [[[-2, 1], [1, 4]]]]}, transpose_y: true}
large:                            # Llama 3 8B's MLP, in prefill and in decoding
  - {x: [2048, 4096], y: [14336, 4096], transpose_y: true}
  - {x: [1, 14336], y: [4096, 14336], transpose_y: true}
grad: [x, y]
kernels:
  torch: bindings.torch.matmul.matmul(x, y, transpose_x, transpose_y)
  paddle: paddle.matmul(x, y, transpose_x, transpose_y)
  jax: bindings.jax.matmul.matmul(x, y, transpose_x, transpose_y)
