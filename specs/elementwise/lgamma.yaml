inputs:
  x: {shape: any}
dtypes: [float64, float32, float16, bfloat16]
reference: reference.elementwise.lgamma(x)
tolerance: {floor: 1}             # it passes through zero at 1 and 2
grad: [x]
kernels:
  torch: torch.lgamma(x)
  paddle:
    forward: paddle.lgamma(x)
    double_backward: none
  jax: jax.lax.lgamma(x)
