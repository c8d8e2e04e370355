extends: speculative_rejection_sample
dtypes: [float32]
kernels:
  transformers:
    backend: torch
    forward: sampling_kernels.rejection_sample(target_probs, draft_probs, draft_ids)
    where: B > 0 and check != "large"
