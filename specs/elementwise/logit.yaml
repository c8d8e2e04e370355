inputs:
  x: {shape: any, make: reference.special.mostly_within(rng, x, 0, 1)}
attrs:
  eps: [None, 1e-6, 0.125]
dtypes: [float64, float32, float16, bfloat16]
reference: reference.special.logit(x, eps)
tolerance: {keeps: [limits]}
grad: [x]
kernels:
  torch: torch.logit(x, eps)
  paddle:
    forward: paddle.logit(x, eps)
    double_backward: none
  jax: jax.scipy.special.logit(x)
