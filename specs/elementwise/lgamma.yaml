inputs:
  x: {shape: any}
dtypes: [float64, float32, float16, bfloat16]
reference: reference.elementwise.lgamma(x)
grad: [x]
kernels:
  torch: torch.lgamma(x)
  paddle:
    forward: paddle.lgamma(x)
    double_backward: none
  jax: jax.lax.lgamma(x)
