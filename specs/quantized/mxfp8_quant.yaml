dims:
  K: {multiple: 32}
  TIES: [0]                       # 1, in listed cases: ties, under maxima at and beside each rule's threshold
inputs:
  x:
    shape: [K if columnwise else M, M if columnwise else K]
    make: reference.block_scaling.with_boundaries(rng, x, to, 32) if TIES else x
attrs:
  to: {dtypes: [float8_e4m3fn, float8_e5m2]}
  rule: [floor, rceil, ceil, even]
  inf_is_nan: [false, true]
  layout: [linear, 128x4, 8x4]
  columnwise: [false, true]       # blocks run down the columns of x, and the result is that of its transpose
dtypes: [float32, float16, bfloat16]
outputs:
  q: {format: "mxfp8(element=to, scale_layout=layout)"}
reference: reference.block_scaling.mx(x.T if columnwise else x, to, rule, inf_is_nan)
cases:
  - {M: 9, K: 288, TIES: 1, rule: floor}
  - {M: 9, K: 288, TIES: 1, rule: rceil}
  - {M: 9, K: 288, TIES: 1, rule: ceil}
  - {M: 9, K: 288, TIES: 1, rule: even}
  - {M: 131, K: 160, layout: 128x4}
large:
  - {M: 2048, K: 7168, rule: rceil}
kernels:
  torch: bindings.torch.block_scaling.mxfp8(x.T if columnwise else x, to, rule, inf_is_nan, layout)
