inputs:
  x: {shape: any}
dtypes: [float64, float32, float16, bfloat16]
reference: reference.special.i1(x)
tolerance:
  grad: {floor: 0}
grad: [x]
kernels:
  torch: torch.special.i1(x)
  paddle:
    forward: paddle.i1(x)
    double_backward: none
  jax: jax.scipy.special.i1(x)
