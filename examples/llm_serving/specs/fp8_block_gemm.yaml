extends: fp8_block_gemm
kernels:
  torchao:
    backend: torch
    forward: >-
      (low_bit_kernels.from_fp8(a_codes, a_scales, 1) @ low_bit_kernels.from_fp8(b_codes, b_scales, ROWS).T).to(dtype)
    where: size > 0
  torchao_triton:
    backend: torch
    forward: low_bit_kernels.triton_fp8_gemm(a_codes, a_scales, b_codes, b_scales, dtype)
    device: cuda
    compute: tf32                 # Hopper's fp8 accumulator
    where: size > 0 and contiguous and ROWS == 128
  cublas:
    backend: torch
    forward: low_bit_kernels.cublas_fp8_gemm(a_codes, a_scales, b_codes, b_scales, ROWS, dtype)
    device: cuda
    compute: tf32
    where: size > 0 and contiguous
