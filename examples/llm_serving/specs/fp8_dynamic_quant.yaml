extends: fp8_dynamic_quant
attrs:
  amax_floor: [1e-12]
  inverse: [true]
kernels:
  torchao:
    backend: torch
    forward: low_bit_kernels.fp8_dynamic(x, per_token, to, power_of_two)
    where: size > 0
