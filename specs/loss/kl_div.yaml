aliases: [kldiv_loss]
inputs:
  x: {shape: any}
  target: {shape: any, range: [0, 1], make: -8 * target if log_target else target}
attrs:
  reduction: [mean, sum, batchmean, "none"]
  log_target: [false, true]
dtypes: [float64, float32, float16, bfloat16]
reference: reference.loss.kl_div(x, target, reduction, log_target)
grad: [x, target]
kernels:
  torch:
    forward: torch.nn.functional.kl_div(x, target, reduction=reduction, log_target=log_target)
    accuracy: native              # composed of several kernels, with a rounding after each
  paddle:
    forward: paddle.nn.functional.kl_div(x, target, reduction, log_target)
    double_backward: none
    accuracy: native              # the losses are rounded, and then reduced by another kernel
