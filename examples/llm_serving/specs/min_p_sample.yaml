extends: min_p_sample
kernels:
  vllm:
    backend: torch
    forward: vllm_kernels.min_p_sample(probs, min_p)
    where: size > 0 and contiguous
