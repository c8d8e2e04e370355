inputs:
  x: {shape: any}
attrs:
  approximate: ["none", tanh]
dtypes: [float64, float32, float16, bfloat16]
reference: reference.activation.gelu(x, approximate)
grad: [x]
kernels:
  torch: torch.nn.functional.gelu(x, approximate=approximate)
  paddle:
    forward: paddle.nn.functional.gelu(x, approximate == "tanh")
    double_backward: none
  jax: jax.nn.gelu(x, approximate == "tanh")
