dims:
  E: {max: 33}                    # experts
  T: {max: 140}                   # rows of each, of which `counts` are live
  GROUPS: {max: 33}
  GROUP: [128, 64]
alone: {E: 259, T: 259, GROUPS: 259}
inputs:
  x: {shape: [E, T, 2 * GROUPS * GROUP]}
  counts: {shape: [E], holds: lengths(T), optional: true}
  buffer: {shape: [E, T, GROUPS * GROUP], format: "fp8_group(block=(1, GROUP))"}  # its layouts transpose the scales
attrs:
  rounding: [none, each_step, result]
  amax_floor: [1e-10, 0.001953125]  # vLLM has both
  amax_bound: [inf, 1.5]          # vLLM's scale_ub
  power_of_two: [false, true]
dtypes: [float32, float16, bfloat16]
outputs:
  q:
    format: fp8_group(block=(1, GROUP))
    in_place: buffer
    state: true
    ignore: >-
      ~np.isfinite(reference.fused_quantisers.gated(x, rounding, dtype))
      & reference.fused_quantisers.live_rows(x, counts)
reference: >-
  reference.fused_quantisers.silu_mul_quant(x, counts, (buffer_codes, buffer_scales), rounding, dtype, GROUP,
  (amax_floor, amax_bound), power_of_two)
large:                            # DeepSeek-V3's experts
  - {E: 8, T: 512, GROUPS: 16}
kernels:
  torch:
    forward: >-
      bindings.torch.fused_quantisers.silu_mul_quant(x, counts, buffer_codes, buffer_scales, rounding, GROUP,
      (amax_floor, amax_bound), power_of_two)
    accepts: [omitted_inputs]
