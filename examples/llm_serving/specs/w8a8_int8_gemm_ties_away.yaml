extends: w8a8_int8_gemm
attrs:
  ties: [away]
cases:
  - {M: 5, K: 259, N: 16, TIES: 1}
  - {M: 3, K: 4096, N: 16, values: offset}
kernels:
  vllm:
    backend: torch
    forward: vllm_kernels.w8a8_int8_gemm(x, weight, scales, bias)
    accepts: [omitted_inputs]
    accuracy: native              # the product is rounded before the bias is added
    where: size > 0 and contiguous
