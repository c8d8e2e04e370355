dims:
  TIES: [0]                       # 1, in listed cases: ties, under maxima at and beside exact scales
inputs:
  x: {shape: [M, K], make: "reference.block_scaling.with_boundaries(rng, x, to, group_size) if TIES else x"}
attrs:
  rows: [1, 128]                  # of a block: 1 for activations, 128 for weights
  group_size: [128, 64]           # its columns. The last block may be short either way
  to: {dtypes: [float8_e4m3fn, float8_e4m3fnuz]}
  q_max: [None, 224]              # vLLM stops short of fnuz's 240
  amax_floor: [1e-10, 1e-4, 1e-12]  # vLLM's for activations and for weights, and torchao's
  power_of_two: [false, true]     # DeepGEMM's ue8m0, still held in float32
  column_major: [false, true]     # only the strides of the scales, so the reference has no use for it
dtypes: [float32, float16, bfloat16]
outputs:
  q:
    format: fp8_group(element=to, block=(rows, group_size))
    ignore: ~np.isfinite(x)       # some kernels' maxima pass NaN on, and others drop it
reference: >-
  reference.block_scaling.by_amax(x, (rows, group_size), to, amax_floor, q_max=q_max, power_of_two=power_of_two)
cases:
  - {M: 7, K: 384, TIES: 1}
  - {M: 19, K: 384, TIES: 1, power_of_two: true, column_major: true}
  - {M: 131, K: 259, rows: 128}
large:                            # DeepSeek-V3
  - {M: 2048, K: 7168, column_major: true}
kernels:
  torch: >-
    bindings.torch.block_scaling.fp8_groups(x, (rows, group_size), to, amax_floor, q_max, power_of_two, column_major)
