dims:
  N: {multiple: 16}
inputs:
  x: {shape: [M, N]}
  residual: {shape: [M, N], optional: true}
  weight: {shape: [N]}
attrs:
  eps: [1e-6, 1e-2]
  to: {dtypes: [float8_e4m3fn, int8, float4_e2m1fn]}
  rounding: [none, each_step, result]   # vLLM rounds each step, and FlashInfer none
  amax_floor: [0.001953125, 1e-10]      # vLLM's for fp8 is 1 / 512
  amax_bound: [inf, 1.5]          # vLLM's scale_ub
  global_scale: [1.0, 0.03]       # of fp4
  group_size: [0, 128, 64]        # values that share a scale in fp8 and int8; 0: a row
dtypes: [float32, float16, bfloat16]
outputs:
  q:
    format: >-
      nvfp4(global_scale=false) if to == "float4_e2m1fn" else fp8_group(element=to, block=(1, group_size or -1))
    ignore: >-
      ~np.isfinite(reference.fused_quantisers.normalised(x, residual, weight, eps, rounding, dtype)).all(-1)[:, None]
  residual_out: {may_alias: x}    # x itself, if there is no residual
reference: >-
  reference.fused_quantisers.rms_norm_quant(x, residual, weight, eps, rounding, dtype, to, group_size,
  (amax_floor, amax_bound), global_scale)
tolerance:
  residual_out: exact
cases:
  - {M: 5, N: 400, group_size: 128, rounding: each_step}
large:                            # Llama 3 70B
  - {M: 2048, N: 8192}
kernels:
  torch:
    forward: >-
      bindings.torch.fused_quantisers.rms_norm_quant(x, residual, weight, eps, rounding, to, group_size,
      (amax_floor, amax_bound), global_scale)
    accepts: [omitted_inputs]
