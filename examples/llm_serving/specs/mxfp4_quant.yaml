extends: mxfp4_quant
dtypes: [float32, bfloat16]
attrs:
  layout: [linear, 128x4]
kernels:
  torchao:
    backend: torch
    forward: low_bit_kernels.mx(x, torch.float4_e2m1fn_x2, rule, layout)
    where: size > 0
