inputs:
  x: {shape: any}
attrs:
  value: [0.1, 0.0, -7, 60001.5, 1e-6, -inf, nan]
dtypes: [float64, float32, float16, bfloat16]
outputs:
  out: {in_place: x}
reference: np.full_like(x, value)
tolerance: exact
grad: [x]
kernels:
  torch: x.fill_(value)
  paddle:
    forward: x.fill_(value)
    double_backward: none
  jax: x.at[...].set(value)
