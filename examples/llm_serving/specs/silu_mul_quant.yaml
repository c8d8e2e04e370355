extends: silu_mul_quant
attrs:
  rounding: [each_step]
dtypes: [bfloat16]
kernels:
  sglang:
    backend: torch
    forward: sglang_kernels.silu_mul_quant(x, buffer_codes, buffer_scales, GROUP)
    where: size > 0 and contiguous
