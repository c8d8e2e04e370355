extends: hadamard_transform
kernels:
  torchao:
    backend: torch
    forward: layer_kernels.torchao_hadamard(x, signs, block_size)
    where: block_size == 16 and N % 16 == 0
    double_backward: none
  torchao_butterflies:
    backend: torch
    forward: layer_kernels.torchao_butterflies(x)
    where: size > 0 and N & (N - 1) == 0
    accuracy: native              # each stage is rounded
    double_backward: none
