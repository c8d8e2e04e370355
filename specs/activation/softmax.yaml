inputs:
  x: {shape: any}
attrs:
  axis: {axis_of: x}
dtypes: [float64, float32, float16, bfloat16]
reference: reference.activation.softmax(x, axis)
large:                            # Llama 3's attention scores in prefill, and its vocabulary in decoding
  - {x: [32, 1024, 1024]}
  - {x: [64, 128256]}
grad: [x]
kernels:
  torch: torch.softmax(x, axis)
  paddle:
    forward: paddle.nn.functional.softmax(x, axis)
    double_backward: none
  jax: jax.nn.softmax(x, bindings.jax.axes.axes(x, axis))
