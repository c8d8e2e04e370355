inputs:
  x: {shape: any, make: reference.special.mostly_within(rng, x, -1, 1)}
dtypes: [float64, float32, float16, bfloat16]
reference: reference.special.erfinv(x)
tolerance:
  keeps: [limits]
  grad: {floor: 0, accuracy: native}   # a backward takes exp of the stored output's square
grad: [x]
kernels:
  torch: torch.erfinv(x)
  paddle:
    forward: paddle.erfinv(x)
    double_backward: none
  jax: jax.scipy.special.erfinv(x)
