extends: merge_attention_states
dims:
  N: [2]
attrs:
  heads_first: [true]
kernels:
  vllm:
    backend: torch
    forward: vllm_kernels.merge_attention_states(lses, parts)
    where: size > 0 and contiguous
