dims:
  N: {max: 1100}
  C: {min: 2}                     # classes
  ROWS: [0, 1, 2]                 # the two models' are unrelated, nearly equal, or have -inf for the same classes
  IGNORED: [25, 0, 100]           # percent of the labels
inputs:
  x: {shape: [N, C], make: reference.post_training.student(x, ROWS)}
  target: {shape: [N, C], make: reference.post_training.teacher(target, x, ROWS)}
  label:
    shape: [N]
    index_into: C
    make: reference.class_loss.partly_ignored(rng, label, ignore_index, IGNORED)
    optional: true
attrs:
  beta: [0.5, 0.0, 1.0, 0.1]
  ignore_index: [-100, 0]
  reduction: [mean, "none"]
dtypes: [float32, float16, bfloat16]
reference: reference.post_training.jsd_loss(x, target, label, beta, ignore_index, reduction)
grad: [x]
kernels:
  torch:
    forward: bindings.torch.post_training.jsd_loss(x, target, label, beta, ignore_index, reduction)
    double_backward: none
    accepts: [omitted_inputs]
