dims:
  K: {multiple: 16}
  TIES: [0]                       # 1, in listed cases: all seven ties, under maxima at and beside 6, 7 and 8
inputs:
  x: {shape: [M, K], make: "reference.block_scaling.with_boundaries(rng, x, 'float4_e2m1fn', 16) if TIES else x"}
  global_scale: {dtype: float32, make: "reference.block_scaling.calibrated_scale(rng, x, inverse)"}
attrs:
  inverse: [false, true]          # torchao takes amax / 2688, and vLLM its reciprocal
  least_scale: [0.0, 0.015625]    # torchao keeps block scales normal
  layout: [linear, 128x4, 8x4]
dtypes: [float32, float16, bfloat16]
outputs:
  q:
    format: nvfp4(global_scale=false, scale_layout=layout)
    ignore: ~np.isfinite(x)       # some kernels' maxima pass NaN on, and others drop it
reference: reference.block_scaling.nvfp4(x, global_scale, inverse, least_scale)
cases:
  - {M: 9, K: 80, TIES: 1, global_scale: {values: 0.25}}
  - {M: 9, K: 80, TIES: 1, global_scale: {values: 4.0}, inverse: true}
  - {M: 9, K: 80, global_scale: {values: 300.0}}    # block scales are subnormal or zero
  - {M: 131, K: 80, layout: 128x4}
large:
  - {M: 2048, K: 7168}
kernels:
  torch: bindings.torch.block_scaling.nvfp4(x, global_scale, inverse, least_scale, layout)
