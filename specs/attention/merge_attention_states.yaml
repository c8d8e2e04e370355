dims:
  N: [2, 1, 5, 67]                # parts
  T: {max: 131}
  H: [3, 1]
  D: [8, 128, 80]
  EMPTY: [1, 0, 2]                # 0: no part is made empty; 1: some are, by -inf; 2: by +inf, as in FlashAttention 2
  UNWRITTEN: [0, 1]               # whether an empty part holds NaN
alone: {N: 577, H: 577, T: 577, D: 577}
inputs:
  lses:
    shape: (N, H, T) if heads_first else (N, T, H)
    dtype: float32
    make: reference.serving_attention.with_empty_parts(rng, lses, -inf if EMPTY == 1 else inf) if EMPTY else lses
  parts:
    shape: [N, T, H, D]
    make: reference.serving_attention.with_unwritten_parts(parts, lses, heads_first) if UNWRITTEN else parts
attrs:
  log2: [false, true]             # true in FlashInfer
  heads_first: [false, true]      # true in vLLM
dtypes: [float32, float16, bfloat16]
outputs:
  out:
  lse: {dtype: float32}
reference: reference.serving_attention.merge_attention_states(lses, parts, log2, heads_first)
kernels:
  torch: bindings.torch.serving_attention.merge_attention_states(lses, parts, log2, heads_first)
