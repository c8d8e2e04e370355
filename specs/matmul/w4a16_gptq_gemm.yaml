dims:
  N: {max: 272}
  GROUPS: {max: 33}
  GROUP: [32, 128, 64]
  PER_CHANNEL: [0, 1]             # 1: all rows are one group, which libraries call a group size of -1
alone: {GROUPS: 577}
inputs:
  x: {shape: [M, GROUPS * GROUP]}
  g_idx:                          # the group of each row, for act-order
    shape: [GROUPS * GROUP]
    dtype: int32
    make: reference.low_bit_matmul.shuffled_groups(rng, g_idx.size, g_idx.size if PER_CHANNEL else GROUP)
    optional: true
  w:
    shape: [GROUPS * GROUP, N]
    format: gptq(block=(-1 if PER_CHANNEL else GROUP, 1), groups=g_idx, zero_offset=zero_offset, symmetric=symmetric)
  bias: {shape: [N], optional: true}
attrs:
  zero_offset: [1, 0]             # the checkpoint formats v1 and v2
  symmetric: [false, true]        # true: every zero point is 8
dtypes: [float32, float16, bfloat16]
reference: reference.matmul.linear(x, w, bias)
cases:
  - {M: 3, N: 64, GROUPS: 32, GROUP: 128, values: positive}   # shows partial sums in 16 bits
large:                            # Llama 3 8B's output projection, in decoding
  - {M: 16, N: 4096, GROUPS: 32, GROUP: 128, g_idx: null, bias: null}
kernels:
  torch:
    forward: >-
      bindings.torch.low_bit_matmul.gptq_gemm(x, w_codes, w_scales, None if symmetric else w_zeros, g_idx, bias,
      zero_offset)
    accepts: [omitted_inputs]
