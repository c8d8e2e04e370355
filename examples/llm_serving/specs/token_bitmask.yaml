extends: token_bitmask
kernels:
  sglang:
    backend: torch
    forward: sglang_kernels.token_bitmask(logits, bitmask, indices)
    accepts: [omitted_inputs]
    where: size > 0 and contiguous
