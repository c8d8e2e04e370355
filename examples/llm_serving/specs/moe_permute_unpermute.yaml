extends: moe_permute_unpermute
kernels:
  sglang:
    backend: torch
    forward: sglang_kernels.moe_permute_unpermute(x, y, topk_weights, topk_ids, E)
    accuracy: native              # it sums over the experts in the input's dtype
    backward: none
    where: size > 0 and contiguous
