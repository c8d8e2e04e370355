extends: varlen_attention
kernels:
  fla:
    backend: torch
    forward: attention_kernels.fla_varlen(query, key, value, cu_seqlens_q, scale)
    double_backward: none
    where: S == 0 and size > 0 and not (PADDED and grad)   # it leaves the gradients of padding unwritten
