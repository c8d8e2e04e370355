extends: dpo_loss
kernels:
  liger:
    backend: torch
    forward: >-
      layer_kernels.liger_dpo((x, weight, bias), (ref_x, ref_weight, ref_bias), target, beta, average_log_prob,
      ignore_index)
    accepts: [omitted_inputs]
    accuracy: native              # the logits are rounded
    where: dtype != "float16" or values not in ("ladder", "scattered")   # which would overflow them
    double_backward: none
