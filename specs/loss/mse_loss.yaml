inputs:
  x: {shape: any}
  target: {shape: any}
attrs:
  reduction: [mean, sum, "none"]
dtypes: [float64, float32, float16, bfloat16]
reference: reference.loss.mse_loss(x, target, reduction)
grad: [x, target]
kernels:
  torch:
    forward: torch.nn.functional.mse_loss(x, target, reduction=reduction)
    accuracy: native              # the losses are rounded, and then reduced by another kernel
  paddle:
    forward: paddle.nn.functional.mse_loss(x, target, reduction)
    accuracy: native
