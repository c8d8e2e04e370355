aliases: [bce_loss, BCELoss]
inputs:
  x: {shape: any, range: [0, 1]}
  target: {shape: any, range: [0, 1], make: reference.loss.partly_hard(rng, target)}
  weight: {shape: any, range: [0, 8], broadcast: true, optional: true}
attrs:
  reduction: [mean, sum, "none"]
dtypes: [float64, float32, float16, bfloat16]
reference: reference.loss.binary_cross_entropy(x, target, weight, reduction)
grad: [x, target]
kernels:
  torch:
    forward: torch.nn.functional.binary_cross_entropy(x, target, weight, reduction=reduction)
    accepts: [omitted_inputs]
    accuracy: native              # the losses are rounded, and then weighted and reduced by other kernels
  paddle:
    forward: paddle.nn.functional.binary_cross_entropy(x, target, weight, reduction)
    double_backward: none
    accepts: [omitted_inputs]
    accuracy: native
