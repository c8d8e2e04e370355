inputs:
  x: {shape: any, make: reference.casts.near_ties(rng, x, to)}
attrs:
  to: {dtypes: [float32, bfloat16, float16, float64, float8_e4m3fn, float8_e5m2, int64, int32, int8, uint8, bool]}
  # What a value past a float8's range, or an infinity, becomes. true: the largest number of its sign. false: infinity
  # in e5m2 and NaN in e4m3fn. None: either, as frameworks differ. A NaN always stays one.
  saturate: [None, true, false]
dtypes: [float64, float32, float16, bfloat16, float8_e4m3fn, float8_e5m2, int64, int32, uint8, bool]
outputs:
  out:
    dtype: to
    ignore: reference.casts.undefined(x, to)
    may_alias: x
reference: reference.casts.cast(x, to, saturate)
tolerance: {accuracy: exact, keeps: [limits, signed_zero]}
grad: [x]
kernels:
  torch: x.to(to)
  paddle: paddle.cast(x, to)
  jax: x.astype(to)
