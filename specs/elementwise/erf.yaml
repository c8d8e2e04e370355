inputs:
  x: {shape: any}
dtypes: [float64, float32, float16, bfloat16]
reference: scipy.special.erf(x)
tolerance: {keeps: [limits]}
grad: [x]
kernels:
  torch: torch.erf(x)
  paddle:
    forward: paddle.erf(x)
    double_backward: none
  jax: jax.scipy.special.erf(x)
