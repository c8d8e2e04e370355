extends: mxfp8_quant
dtypes: [float32, bfloat16]
attrs:
  layout: [linear, 128x4]
tolerance: {keeps: [signed_zero]}
kernels:
  torchao:
    backend: torch
    forward: low_bit_kernels.mx(x.T if columnwise else x, to, rule, layout)
    where: size > 0
