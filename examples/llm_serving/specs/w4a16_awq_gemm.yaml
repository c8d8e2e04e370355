extends: w4a16_awq_gemm
kernels:
  vllm:
    backend: torch
    forward: vllm_kernels.awq_gemm(x, w_codes, w_scales, w_zeros)
    dtypes: [float16, bfloat16]
    where: size > 0 and contiguous
