dims:
  B: [4, 1, 9]                    # completions
  T: {max: 257}                   # tokens
  C: {min: 2, max: 4099}          # classes
  ON_CLIP: [0, 1]                 # 1: many ratios are 1, or on the clip
alone: {B: 577, T: 577}
inputs:
  logits: {shape: [B, T, C]}
  tokens: {shape: [B, T], index_into: C, make: reference.post_training.possible_tokens(logits, tokens)}
  advantages: {shape: [B], dtype: float32}
  old_logp:                       # what is drawn is the log of the ratio
    shape: [B, T]
    dtype: float32
    range: [-0.7, 0.7]
    make: >-
      reference.post_training.nearby_log_probs(logits, tokens, temperature,
      reference.post_training.on_the_clip(old_logp, advantages, eps_low, eps_high) if ON_CLIP else old_logp)
  ref_logp:
    shape: [B, T]
    dtype: float32
    range: [-2, 2]
    make: reference.post_training.nearby_log_probs(logits, tokens, temperature, ref_logp)
  mask: {dtype: bool, make: reference.post_training.completion_mask(rng, B, T)}
attrs:
  temperature: [1.0, 0.7]
  beta: [0.04, 0.0, 1.0]
  eps_low: [0.2, 0.1]
  eps_high: [0.28, 0.2]
  reduction: ["none", grpo, dapo, dr_grpo]
dtypes: [float32, float16, bfloat16]
outputs:
  out: {dtype: float32}
reference: >-
  reference.post_training.grpo_loss(logits, tokens, advantages, old_logp, ref_logp, mask, temperature, beta, eps_low,
  eps_high, reduction)
grad: [logits]
kernels:
  torch:
    forward: >-
      bindings.torch.post_training.grpo_loss(logits, tokens, advantages, old_logp, ref_logp, mask, temperature, beta,
      eps_low, eps_high, reduction)
    double_backward: none
