dims:
  TIES: [0]                       # 1, in listed cases: ties, under maxima at and beside exact scales
inputs:
  x: {shape: [M, K], make: "reference.block_scaling.with_boundaries(rng, x, to, K or 1) if TIES else x"}
attrs:
  per_token: [true, false]        # false: one scale, of shape [1, 1]
  to: {dtypes: [float8_e4m3fn, float8_e5m2, float8_e4m3fnuz]}
  q_max: [None, 224]              # vLLM stops short of fnuz's 240
  amax_floor: [0.001953125, 1e-12]  # vLLM's, which is 1 / 512, and torchao's
  amax_bound: [inf, 1.5]          # vLLM's scale_ub
  power_of_two: [false, true]
  inverse: [false, true]          # true: the factor that quantises, as training libraries keep it
dtypes: [float32, float16, bfloat16]
outputs:
  q:
    format: fp8_group(element=to, block=(1 if per_token else -1, -1))
    ignore: ~np.isfinite(x)       # some kernels' maxima pass NaN on, and others drop it
reference: >-
  reference.block_scaling.by_amax(x, (1 if per_token else -1, -1), to, amax_floor, amax_bound, q_max, power_of_two,
  inverse)
cases:
  - {M: 9, K: 259, TIES: 1}
  - {M: 1, K: 259, TIES: 1, per_token: false}
  - {M: 19, K: 259, TIES: 1, power_of_two: true}
  - {M: 131, K: 515, per_token: false, values: outlier}   # many thread blocks meet in one maximum
large:
  - {M: 2048, K: 7168}
kernels:
  torch: >-
    bindings.torch.block_scaling.by_amax(x, (1 if per_token else -1, -1), to, amax_floor, amax_bound, q_max,
    power_of_two, inverse)
