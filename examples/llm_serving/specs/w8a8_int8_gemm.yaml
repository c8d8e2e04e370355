extends: w8a8_int8_gemm
kernels:
  torchao:
    backend: torch
    forward: low_bit_kernels.w8a8_int8_gemm(x, weight, scales, bias, symmetric)
    where: size > 0
