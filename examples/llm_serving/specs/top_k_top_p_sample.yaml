extends: top_k_top_p_sample
kernels:
  transformers:
    backend: torch
    forward: sampling_kernels.top_k_top_p_sample(probs, top_k, top_p)
