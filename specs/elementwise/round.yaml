inputs:
  x: {shape: any}
attrs:
  decimals: [0, 2, -1]
dtypes: [float64, float32, float16, bfloat16]
reference: reference.special.round_to(x, decimals)
tolerance: {keeps: [limits, signed_zero], exact_if: decimals == 0}
grad: [x]
kernels:
  torch: torch.round(x, decimals=decimals)
  paddle:
    forward: paddle.round(x, decimals)
    double_backward: none
  jax: jax.numpy.round(x, decimals)
