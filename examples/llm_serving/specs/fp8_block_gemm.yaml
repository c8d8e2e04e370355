extends: fp8_block_gemm
kernels:
  torchao:
    backend: torch
    forward: >-
      (low_bit_kernels.from_fp8(a_codes, a_scales, 1) @ low_bit_kernels.from_fp8(b_codes, b_scales, ROWS).T).to(dtype)
    where: size > 0
