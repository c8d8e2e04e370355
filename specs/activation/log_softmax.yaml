inputs:
  x: {shape: any}
attrs:
  axis: {axis_of: x}
dtypes: [float64, float32, float16, bfloat16]
reference: reference.activation.log_softmax(x, axis)
tolerance:
  grad: native                    # a backward takes exp of the stored output, which magnifies its rounding
large:                            # Qwen2.5's vocabulary, for a prompt and in decoding
  - {x: [512, 152064]}
  - {x: [8, 152064]}
grad: [x]
kernels:
  torch: torch.log_softmax(x, axis)
  paddle:
    forward: paddle.nn.functional.log_softmax(x, axis)
    double_backward: none
  jax: jax.nn.log_softmax(x, bindings.jax.axes.axes(x, axis))
