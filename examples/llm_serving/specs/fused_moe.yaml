extends: fused_moe
dims:                             # rows must be multiples of 16 bytes
  D: {multiple: 8, min: 8, max: 260}
  F: {multiple: 8, min: 8, max: 260}
kernels:
  transformers:
    backend: torch
    forward: moe_kernels.transformers_experts(x, w_in, w_out, topk_weights, topk_ids, activation)
    accuracy: native
    double_backward: none
    where: contiguous and aligned and (T or not grad)   # without tokens, it raises if gradients are on
