dims:
  C: {min: 1}
inputs:
  logits: {shape: [N, C], range: [-1, 1]}
  label: {shape: [N], index_into: C, dtype: [int64, int32]}
attrs:
  margin1: [1.0, 1.5]
  margin2: [0.5, 0.0]
  margin3: [0.0, 0.25]
  scale: [64.0, 2.0]
  reduction: [mean, sum, "none"]
dtypes: [float64, float32, float16, bfloat16]
outputs:
  loss:
  softmax: {grad: false}
reference: reference.class_loss.margin_cross_entropy(logits, label, margin1, margin2, margin3, scale, reduction)
grad: [logits]
kernels:
  torch: bindings.torch.loss.margin_cross_entropy(logits, label, margin1, margin2, margin3, scale, reduction)
  paddle:
    forward: >-
      paddle.nn.functional.margin_cross_entropy(logits, label, margin1, margin2, margin3, scale, False, True, reduction)
    double_backward: none
