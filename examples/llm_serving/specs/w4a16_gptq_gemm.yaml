extends: w4a16_gptq_gemm
attrs:
  symmetric: [true]
kernels:
  torch:
    forward: low_bit_kernels.int4_gemm(x, w_codes, w_scales)
    device: cuda
    dtypes: [bfloat16]
    where: size > 0 and not PER_CHANNEL
