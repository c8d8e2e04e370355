extends: fused_moe
inputs:
  topk_ids: {shape: [T, K], holds: experts(E)}
kernels:
  liger:
    backend: torch
    forward: moe_kernels.liger_experts(x, w_in, w_out, topk_weights, topk_ids)
    accuracy: native
    double_backward: none
