dims:
  FIRST_RANK: [2, 1]
  VECTOR_AT: [0, 1, 2, 3]         # above 0, the place of a last operand that is a vector
inputs:
  x:
    shape: reference.matmul.link_shape(i, [M, K, N, P, 2], FIRST_RANK, VECTOR_AT)
    count: [3, 2, 4]
requires: VECTOR_AT in (0, len(x) - 1)
dtypes: [float64, float32, float16, bfloat16]
outputs:
  out: {ignore: reference.matmul.chain_overflows(x, dtype)}
reference: reference.matmul.chain(x)
tolerance: native                 # partial products are stored, in an order that the kernel chooses
grad: [x]
kernels:
  torch: torch.linalg.multi_dot(x)
  paddle:
    forward: paddle.linalg.multi_dot(x)
    double_backward: none
  jax: jax.numpy.linalg.multi_dot(x, precision="highest")
