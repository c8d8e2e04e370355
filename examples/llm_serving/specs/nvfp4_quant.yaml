extends: nvfp4_quant
dtypes: [float32, bfloat16]
attrs:
  least_scale: [0.015625]
  layout: [linear, 128x4]
tolerance: {keeps: [signed_zero]}
kernels:
  torchao:
    backend: torch
    forward: low_bit_kernels.nvfp4(x, global_scale, layout)
    where: size > 0
