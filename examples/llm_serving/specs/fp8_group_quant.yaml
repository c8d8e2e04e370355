extends: fp8_group_quant
attrs:
  amax_floor: [1e-12]
kernels:
  torchao:
    backend: torch
    forward: low_bit_kernels.fp8_groups(x, ROWS, GROUP, to)
    where: size > 0 and ROWS in (1, GROUP)
