dims:
  C: {min: 1}
  IGNORED: [25, 0, 100]           # percent of the targets
inputs:
  x: {shape: [N, C, ...]}
  target:
    shape: [N, ...]
    index_into: C
    make: reference.class_loss.partly_ignored(rng, target, ignore_index, IGNORED)
  weight: {shape: [C], range: [0, 8], optional: true}
attrs:
  ignore_index: [-100, 0, 255]
  reduction: [mean, sum, "none"]
dtypes: [float64, float32, float16, bfloat16]
outputs:
  out:                            # NaN in torch, 0 in Paddle
    ignore: reduction == "mean" and reference.class_loss.counts_nothing(target, weight, ignore_index)
reference: reference.class_loss.nll_loss(x, target, weight, ignore_index, reduction)
grad: [x]
kernels:
  torch:
    forward: torch.nn.functional.nll_loss(x, target, weight, ignore_index=ignore_index, reduction=reduction)
    accepts: [omitted_inputs]
    accuracy: native              # the weighted terms and the total weight are rounded
  paddle:
    forward: paddle.nn.functional.nll_loss(x, target, weight, ignore_index, reduction)
    double_backward: none
    accepts: [omitted_inputs]
    # Reducing over ignored targets overruns the heap. Between these sizes it would be a later case that fails.
    where: reduction == "none" or not (IGNORED or 0 <= ignore_index < C) or not 3 < target.size < 60000
