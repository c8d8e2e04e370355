inputs:
  x: {shape: any, make: reference.elementwise.near_ties(rng, x, to)}
attrs:
  to: {dtypes: [float32, bfloat16, float16, float64, int64, int32, int8, uint8, bool]}
dtypes: [float64, float32, float16, bfloat16, int64, int32, uint8, bool]
outputs:
  out:
    dtype: to
    ignore: reference.elementwise.undefined_cast(x, to)
    may_alias: x
reference: x                      # rounding it to the output's dtype is the op
tolerance: {accuracy: exact, keeps: [limits, signed_zero]}
grad: [x]
kernels:
  torch: x.to(to)
  paddle: paddle.cast(x, to)
  jax: x.astype(to)
