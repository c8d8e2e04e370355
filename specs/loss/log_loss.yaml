inputs:
  x: {shape: [N, 1], range: [0, 1]}
  label: {shape: [N, 1], range: [0, 1], make: reference.loss.partly_hard(rng, label)}
attrs:
  epsilon: [1e-4, 0.125]
dtypes: [float64, float32, float16, bfloat16]
reference: reference.loss.log_loss(x, label, epsilon)
grad: [x]
kernels:
  torch: bindings.torch.loss.log_loss(x, label, epsilon)
  paddle:
    forward: paddle.nn.functional.log_loss(x, label, epsilon)
    double_backward: none
