inputs:
  x: {shape: any}
attrs:
  nan: [0.0, 2.5]
  posinf: [None, 1000.0, 0.0]
  neginf: [None, -7.0]
dtypes: [float64, float32, float16, bfloat16]
reference: reference.special.nan_to_num(x, nan, posinf, neginf, dtype)
tolerance: exact
grad: [x]
kernels:
  torch: torch.nan_to_num(x, nan, posinf, neginf)
  paddle: paddle.nan_to_num(x, nan, posinf, neginf)
  jax: jax.numpy.nan_to_num(x, nan=nan, posinf=posinf, neginf=neginf)
