inputs:
  x: {shape: any}
dtypes: [float64, float32, float16, bfloat16]
reference: reference.special.digamma(x)
grad: [x]
kernels:
  torch: torch.digamma(x)
  paddle:
    forward: paddle.digamma(x)
    double_backward: none
  jax: jax.scipy.special.digamma(x)
