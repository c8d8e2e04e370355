inputs:
  x: {shape: any}
attrs:
  axis: {axis_of: x}
dtypes: [float64, float32, float16, bfloat16]
reference: reference.activation.softmax(x, axis)
grad: [x]
kernels:
  torch: torch.softmax(x, axis)
  paddle:
    forward: paddle.nn.functional.softmax(x, axis)
    double_backward: none
  jax: jax.nn.softmax(x, bindings.jax.axes.axes(x, axis))
