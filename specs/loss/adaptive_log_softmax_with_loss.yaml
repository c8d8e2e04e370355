dims:
  N: {max: 515}
  D: {max: 259}
alone: {D: 577}
inputs:                           # the weights are bounded, so that 16 bits can still hold a logit
  x: {shape: [N, D]}
  label: {shape: [N], index_into: "cutoffs[-1]", make: reference.class_loss.cluster_edges(label, cutoffs)}
  head_weight: {shape: [D, "cutoffs[0] + 2"], range: [-2, 2], make: head_weight / np.sqrt(D)}
  tail_weights:                   # two matrices for each of two clusters
    shape: reference.class_loss.tail_shape(i, D, cutoffs)
    count: [4]
    range: [-2, 2]
    make: "[each / np.sqrt(len(each)) for each in tail_weights]"
  head_bias: {shape: ["cutoffs[0] + 2"], optional: true}
attrs:
  cutoffs: [[3, 7, 12], [1, 2, 4], [9, 42, 171]]   # the last is the number of classes
dtypes: [float64, float32, float16, bfloat16]
outputs:
  output:
  loss:
reference: reference.class_loss.adaptive_log_softmax_with_loss(x, label, head_weight, tail_weights, head_bias, cutoffs)
grad: [x, head_weight, tail_weights, head_bias]
kernels:
  torch:
    forward: bindings.torch.loss.adaptive_log_softmax_with_loss(x, label, head_weight, tail_weights, head_bias, cutoffs)
    accepts: [omitted_inputs]
    accuracy: native              # composed of several kernels, with a rounding after each
  paddle:
    forward: >-
      paddle.nn.functional.adaptive_log_softmax_with_loss(x, label, head_weight, [tail_weights[:2], tail_weights[2:]],
      cutoffs, head_bias)
    double_backward: none
    accepts: [omitted_inputs]
    accuracy: native
