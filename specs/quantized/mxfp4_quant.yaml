dims:
  K: {multiple: 32}
  TIES: [0]                       # 1, in listed cases: all seven ties, under maxima at and beside 6, 7 and 8
inputs:
  x: {shape: [M, K], make: "reference.block_scaling.with_boundaries(rng, x, 'float4_e2m1fn', 32) if TIES else x"}
attrs:
  rule: [floor, rceil, ceil, even]
  inf_is_nan: [false, true]
  negative_zero: [true, false]
  layout: [linear, 128x4, 8x4]
dtypes: [float32, float16, bfloat16]
outputs:
  q: {format: mxfp4(scale_layout=layout)}
reference: reference.block_scaling.mxfp4(x, rule, inf_is_nan, negative_zero)
tolerance: {keeps: [signed_zero]}
cases:
  - {M: 9, K: 160, TIES: 1, rule: floor}
  - {M: 9, K: 160, TIES: 1, rule: rceil}
  - {M: 9, K: 160, TIES: 1, rule: ceil}
  - {M: 9, K: 160, TIES: 1, rule: even}
  - {M: 131, K: 160, layout: 128x4}
large:                            # gpt-oss
  - {M: 2048, K: 2880}
kernels:
  torch: bindings.torch.block_scaling.mxfp4(x, rule, inf_is_nan, negative_zero, layout)
