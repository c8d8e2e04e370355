dims:
  N: {max: 300}
  K: {max: 4200}
  TIES: [0]                       # 1, in listed cases: ties, under maxima at and beside exact scales
alone: {N: 577}
inputs:
  x: {shape: [M, K], make: "reference.block_scaling.with_boundaries(rng, x, 'int8', K or 1) if TIES else x"}
  weight: {shape: [K, N], dtype: int8}
  scales: {shape: [N], dtype: float32, range: [1e-4, 0.02]}
  bias: {shape: [N], optional: true}
attrs:
  symmetric: [true, false]
  ties: [even, away]              # vLLM's Triton quantiser rounds away from zero
dtypes: [float32, float16, bfloat16]
outputs:
  out: {ignore: "~np.isfinite(x).all(-1, keepdims=True)"}   # no integer stands for those
reference: reference.low_bit_matmul.w8a8_int8_gemm(x, weight, scales, bias, symmetric, ties)
cases:
  - {M: 5, K: 259, N: 16, TIES: 1, ties: even}
  - {M: 5, K: 259, N: 16, TIES: 1, ties: away}
  - {M: 5, K: 259, N: 16, symmetric: false, values: limits}   # weights of -128
  - {M: 3, K: 4096, N: 16, values: offset}                    # sums past 2**24
large:                            # Llama 3 8B's output projection
  - {M: 2048, K: 4096, N: 4096}
kernels:
  torch:
    forward: bindings.torch.low_bit_matmul.w8a8_int8_gemm(x, weight, scales, bias, symmetric, ties)
    accepts: [omitted_inputs]
