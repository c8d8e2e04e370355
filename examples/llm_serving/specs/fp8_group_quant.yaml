extends: fp8_group_quant
attrs:
  amax_floor: [1e-12]
kernels:
  torchao:
    backend: torch
    forward: low_bit_kernels.fp8_groups(x, rows, group_size, to)
    where: size > 0 and rows in (1, group_size)
  torchao_triton:
    backend: torch
    forward: low_bit_kernels.triton_fp8_groups(x, rows)
    device: cuda
    where: size > 0
