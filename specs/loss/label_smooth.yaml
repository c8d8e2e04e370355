inputs:
  label: {shape: [..., C], range: [0, 1]}
  prior_dist: {shape: [1, C], range: [0, 1], optional: true}
attrs:
  epsilon: [0.1, 0.0, 0.75, 1.0]
dtypes: [float64, float32, float16, bfloat16]
reference: reference.loss.label_smooth(label, prior_dist, epsilon)
grad: [label]
kernels:
  torch:
    forward: bindings.torch.loss.label_smooth(label, prior_dist, epsilon)
    accepts: [omitted_inputs]
  paddle:
    forward: paddle.nn.functional.label_smooth(label, prior_dist, epsilon)
    double_backward: none
    accepts: [omitted_inputs]
