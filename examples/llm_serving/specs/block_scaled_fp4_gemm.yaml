extends: block_scaled_fp4_gemm
attrs:
  layout: [128x4, linear]
kernels:
  torchao:
    backend: torch
    forward: >-
      (low_bit_kernels.from_fp4(a_codes, a_scales, BLOCK, layout)
      @ low_bit_kernels.from_fp4(b_codes, b_scales, BLOCK, layout).T * alpha).to(dtype)
    where: size > 0
