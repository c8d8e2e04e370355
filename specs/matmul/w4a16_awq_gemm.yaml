dims:
  N: {max: 272}
  GROUPS: {max: 33}
  GROUP: [32, 128, 64]
  PER_CHANNEL: [0, 1]             # 1: all rows are one group, which libraries call a group size of -1
alone: {GROUPS: 577}
inputs:
  x: {shape: [M, GROUPS * GROUP]}
  w: {shape: [GROUPS * GROUP, N], format: "awq(block=(-1 if PER_CHANNEL else GROUP, 1))"}
  bias: {shape: [N], optional: true}
dtypes: [float32, float16, bfloat16]
reference: reference.matmul.linear(x, w, bias)
cases:
  - {M: 3, N: 64, GROUPS: 32, GROUP: 128, values: positive}   # shows partial sums in 16 bits
large:                            # Llama 3 8B's output projection, in decoding
  - {M: 16, N: 4096, GROUPS: 32, GROUP: 128, bias: null}
kernels:
  torch:
    forward: bindings.torch.low_bit_matmul.awq_gemm(x, w_codes, w_scales, w_zeros, bias)
    accepts: [omitted_inputs]
