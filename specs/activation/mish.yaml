inputs:
  x: {shape: any}
dtypes: [float64, float32, float16, bfloat16]
reference: x * np.tanh(reference.activation.softplus(x))
grad: [x]
kernels:
  torch: torch.nn.functional.mish(x)
  paddle:
    forward: paddle.nn.functional.mish(x)
    double_backward: none
  jax: jax.nn.mish(x)
