dims:
  C: {min: 1}
inputs:
  x: {shape: [N, ..., C], range: [0, 1]}
  label: {shape: [N, ..., 1], index_into: C, dtype: [int64, int32]}
attrs:
  epsilon: [1e-5, 0.5]
dtypes: [float64, float32, float16, bfloat16]
reference: reference.class_loss.dice_loss(x, label, epsilon)
grad: [x]
kernels:
  torch: bindings.torch.loss.dice_loss(x, label, epsilon)
  paddle: paddle.nn.functional.dice_loss(x, label, epsilon)
