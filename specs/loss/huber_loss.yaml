inputs:
  x: {shape: any}
  target: {shape: any}
attrs:
  reduction: ["none", mean, sum]  # Paddle's op does not reduce
  delta: [1.0, 0.5, 10.0]
dtypes: [float64, float32, float16, bfloat16]
reference: reference.loss.huber_loss(x, target, reduction, delta)
grad: [x, target]
kernels:
  torch:
    forward: torch.nn.functional.huber_loss(x, target, reduction, delta)
    accuracy: native              # the difference and the losses are rounded
  paddle:
    forward: paddle._C_ops.huber_loss(x, target, delta)
    double_backward: none
