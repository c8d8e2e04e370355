extends: moe_grouped_topk
kernels:
  transformers:
    backend: torch
    forward: moe_kernels.deepseek_router(logits, bias, k, renormalize, scale, G, k_groups)
    double_backward: none
    where: check != "special_values"    # the product with the identity would turn an infinity into NaN
