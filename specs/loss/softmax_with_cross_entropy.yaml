inputs:
  logits: {shape: [..., C]}
  label:
    shape: reference.arrays.with_length(logits, axis, 1)
    index_into: length(logits, axis)
    make: reference.class_loss.partly_ignored(rng, label, ignore_index, 25)
  distribution:                   # the label, if it is soft
    make: reference.class_loss.distributions(rng.random(logits.shape), axis)
attrs:
  soft_label: [false, true]
  ignore_index: [-100, 0]
  axis: {axis_of: logits}
dtypes: [float64, float32, float16, bfloat16]
requires: length(logits, axis) > 0
outputs:
  loss:
  softmax: {grad: false}
reference: reference.class_loss.softmax_with_cross_entropy(logits, label, distribution, soft_label, ignore_index, axis)
grad: [logits]
kernels:
  torch: bindings.torch.loss.softmax_with_cross_entropy(logits, label, distribution, soft_label, ignore_index, axis)
  paddle:
    forward: >-
      paddle.nn.functional.softmax_with_cross_entropy(logits, distribution if soft_label else label, soft_label,
      ignore_index, return_softmax=True, axis=axis)
    double_backward: none
