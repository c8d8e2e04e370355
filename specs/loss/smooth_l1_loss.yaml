inputs:
  x: {shape: any}
  target: {shape: any}
attrs:
  reduction: [mean, sum, "none"]
  delta: [1.0, 0.5, 10.0]
  is_huber: [true, false]         # false divides by delta, as torch's function of this name does
dtypes: [float64, float32, float16, bfloat16]
reference: reference.loss.smooth_l1_loss(x, target, reduction, delta, is_huber)
grad: [x, target]
kernels:
  torch:
    forward: bindings.torch.loss.smooth_l1_loss(x, target, reduction, delta, is_huber)
    accuracy: native              # the difference and the losses are rounded
  paddle:
    forward: paddle.nn.functional.smooth_l1_loss(x, target, reduction, delta, is_huber)
    double_backward: none
    accuracy: native
