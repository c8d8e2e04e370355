extends: scale_swizzle
kernels:
  torchao:
    backend: torch
    forward: low_bit_kernels.swizzled(scales, '128x4')
    where: size > 0 and scales.ndim == 2
  torchao_groups:
    backend: torch
    forward: low_bit_kernels.swizzled_groups(scales, offsets)
    where: size > 0 and scales.ndim == 2 and C % 4 == 0
  torchao_triton:
    backend: torch
    forward: low_bit_kernels.swizzled(scales, '128x4', triton=true)
    device: cuda
    where: size > 0 and scales.ndim == 2
