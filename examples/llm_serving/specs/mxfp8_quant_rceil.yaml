extends: mxfp8_quant
attrs:
  rule: [rceil]
cases:
  - {M: 9, K: 288, TIES: 1}
kernels:
  sglang:
    backend: torch
    forward: sglang_kernels.mxfp8_quant(x)
    where: size > 0
