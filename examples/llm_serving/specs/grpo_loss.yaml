extends: grpo_loss
kernels:
  liger:
    backend: torch
    forward: >-
      layer_kernels.liger_grpo(logits, tokens, advantages, old_logp, ref_logp, mask, temperature, beta, eps_low,
      eps_high, reduction)
    where: size > 0
    double_backward: none
