extends: grouped_gemm
dims:                             # rows must be multiples of 16 bytes
  K: {multiple: 8, min: 8, max: 1100}
  N: {multiple: 8, min: 8, max: 300}
kernels:
  torch:
    forward: moe_kernels.grouped_gemm(x, weight, offsets)
    double_backward: none
    # Its backward leaves the gradient of the spare rows unwritten.
    where: contiguous and aligned and not (grad and SPARE)
