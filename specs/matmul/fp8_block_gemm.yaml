# Hopper's fp8 tensor cores keep about 14 bits of a partial sum. A kernel that uses them declares `compute: tf32`.
dims:
  N: {max: 520}
  K: {max: 4200}
  ROWS: [128, 1]                  # of b that share a scale: 1 in the product for a weight's gradient
inputs:                           # column-major scales are among the layouts
  a: {shape: [M, K], format: fp8_group(element=element)}
  b: {shape: [N, K], format: "fp8_block(element=element, block=(ROWS, 128))"}
attrs:
  element: {dtypes: [float8_e4m3fn, float8_e4m3fnuz]}
dtypes: [float32, float16, bfloat16]   # of the result
reference: a @ b.T
cases:
  - {M: 5, N: 259, K: 400}
  - {M: 5, N: 256, K: 384}
  - {M: 3, N: 16, K: 4096, values: positive}   # shows an accumulator that is narrow for the whole sum
large:                            # DeepSeek-V3's shared expert
  - {M: 2048, N: 2048, K: 7168}
kernels:
  torch: >-
    bindings.torch.low_bit_matmul.fp8_block_gemm(a_codes.view(element), a_scales, b_codes.view(element), b_scales,
    ROWS, dtype)
