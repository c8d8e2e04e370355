extends: logit_penalties
kernels:
  vllm:
    backend: torch
    forward: vllm_kernels.logit_penalties(logits, prompt_ids, output_ids, (repetition, frequency, presence))
    where: size > 0 and contiguous
