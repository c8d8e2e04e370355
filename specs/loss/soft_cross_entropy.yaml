dims:
  C: {min: 1}
inputs:
  x: {shape: [N, C, ...]}
  target: {shape: x.shape, range: [0, 1], make: reference.class_loss.distributions(np.nan_to_num(target), axis)}
  weight: {shape: [length(x, axis)], range: [0, 8], optional: true}
attrs:
  reduction: [mean, sum, "none"]
  label_smoothing: [0.0, 0.125]
  axis: [1, -1]
dtypes: [float64, float32, float16, bfloat16]
requires: length(x, axis) > 0
reference: reference.class_loss.soft_cross_entropy(x, target, weight, reduction, label_smoothing, axis)
grad: [x, target]
kernels:
  torch:
    forward: torch.nn.functional.cross_entropy(x, target, weight, reduction=reduction, label_smoothing=label_smoothing)
    accepts: [omitted_inputs]
    accuracy: native              # log_softmax, a product and a sum, with a rounding after each
  paddle:                         # its weight means something else: a factor for each sample's whole loss
    forward: bindings.paddle.loss.soft_cross_entropy(x, target, reduction, label_smoothing, axis)
    where: not grad or "target" in frozen   # a label has no gradient
    double_backward: none
    accuracy: native
