dims:
  C: {min: 1}
  IGNORED: [25, 0, 100]           # percent of the targets
inputs:
  x: {shape: [N, C, ...]}
  target:
    shape: reference.class_loss.without_axis(x, axis)
    index_into: length(x, axis)
    make: reference.class_loss.partly_ignored(rng, target, ignore_index, IGNORED)
  weight:                         # torch and Paddle weight a smoothed target differently, unless the weights are equal
    shape: [length(x, axis)]
    range: [0, 8]
    make: np.full_like(weight, weight[0]) if label_smoothing else weight
    optional: true
attrs:
  ignore_index: [-100, 0, 255]
  reduction: [mean, sum, "none"]
  label_smoothing: [0.0, 0.125]
  axis: [1, -1]
dtypes: [float64, float32, float16, bfloat16]
requires: length(x, axis) > 0
outputs:
  out:                            # NaN in torch, 0 in Paddle
    ignore: reduction == "mean" and reference.class_loss.counts_nothing(target, weight, ignore_index)
reference: reference.class_loss.cross_entropy(x, target, weight, ignore_index, reduction, label_smoothing, axis)
large:                            # Llama 3's vocabulary
  - {x: [1024, 128256], IGNORED: 0, weight: null}
grad: [x]
kernels:
  torch:
    forward: >-
      torch.nn.functional.cross_entropy(x, target, weight, ignore_index=ignore_index, reduction=reduction,
      label_smoothing=label_smoothing)
    accepts: [omitted_inputs]
    accuracy: native              # log_softmax and nll_loss, with a rounding between them
  paddle:
    forward: >-
      paddle.nn.functional.cross_entropy(x, target, weight, ignore_index, reduction, axis=axis,
      label_smoothing=label_smoothing)
    double_backward: none
    accepts: [omitted_inputs]
    accuracy: native
