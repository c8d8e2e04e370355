dims:
  C: {min: 2}                     # with one class, every gradient is the rounding of terms that cancel
  D: {max: 4099}
  IGNORED: [25, 0, 100]           # percent of the targets
inputs:
  x: {shape: [N, D]}
  linear_weight:                  # of mixed signs and scaled, so that a logit is about as large as a feature
    shape: [C, D]
    range: [-2, 2]
    make: linear_weight * rng.choice([-1, 1], D) / np.sqrt(D)
  target: {shape: [N], index_into: C, make: reference.class_loss.partly_ignored(rng, target, ignore_index, IGNORED)}
  linear_bias: {shape: [C], optional: true}
attrs:
  ignore_index: [-100, 0]
  reduction: [mean, sum, "none"]
  label_smoothing: [0.0, 0.125]
dtypes: [float64, float32, float16, bfloat16]
outputs:
  out:                            # a kernel may give NaN or 0
    ignore: reduction == "mean" and reference.class_loss.counts_nothing(target, None, ignore_index)
reference: >-
  reference.class_loss.linear_cross_entropy(x, linear_weight, target, linear_bias, ignore_index, reduction,
  label_smoothing)
grad: [x, linear_weight, linear_bias]
kernels:
  torch:
    forward: >-
      bindings.torch.loss.linear_cross_entropy(x, linear_weight, target, linear_bias, ignore_index, reduction,
      label_smoothing)
    double_backward: none
    accepts: [omitted_inputs]
    accuracy: native              # the log-probabilities are rounded as well as the logits
