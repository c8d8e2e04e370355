extends: top_k_top_p_renorm
kernels:
  transformers:
    backend: torch
    forward: sampling_kernels.top_k_top_p_renorm(probs, top_k, top_p)
  sglang:
    backend: torch
    forward: sglang_kernels.top_k_top_p_renorm(probs, top_k, top_p)
    dtypes: [float32]
    accepts: [omitted_inputs]
    where: size > 0
