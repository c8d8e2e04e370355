extends: moe_topk_softmax
kernels:
  transformers:
    backend: torch
    forward: moe_kernels.qwen_router(logits, k, renormalize)
    double_backward: none
    where: check != "special_values"    # the product with the identity would turn an infinity into NaN
