dims:
  N: {max: 300}
  BLOCKS: {max: 140}
  BLOCK: [16, 32]                 # NVFP4 and MXFP4
alone: {BLOCKS: 577, N: 577}
inputs:
  a:
    shape: [M, BLOCKS * BLOCK]
    format: &fp4 nvfp4(global_scale=false, scale_layout=layout) if BLOCK == 16 else mxfp4(scale_layout=layout)
  b: {shape: [N, BLOCKS * BLOCK], format: *fp4}
  alpha: {shape: [], dtype: float32, range: [1e-3, 4]}   # the product of the two global scales
attrs:
  layout: [128x4, linear, 8x4]
dtypes: [float32, float16, bfloat16]   # of the result
reference: a @ b.T * alpha
cases:                            # several tiles of scales both ways
  - {M: 131, N: 40, BLOCKS: 10}
  - {M: 7, N: 256, BLOCKS: 8, BLOCK: 32}
large:                            # Llama 3 8B's output projection
  - {M: 2048, N: 4096, BLOCKS: 256, layout: linear}
kernels:
  torch: bindings.torch.low_bit_matmul.fp4_gemm((a_codes, a_scales), (b_codes, b_scales), alpha, BLOCK, layout, dtype)
