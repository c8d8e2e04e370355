issues:
  mxfp8-scale-byte-0:
    ops: [mxfp8_quant]
    kernels: [torchao]
    data: abs(x.T if columnwise else x) < 2**-111
    findings: [inaccurate]
    subjects: [q_codes]
    ceiling: 16
    versions: ">=2.11"
    cause: &scale-byte-0 >-
      Where torchao 0.18 stores the scale 2**-127, it divides by 2**-126, or under RCEIL by 1. The block comes back
      halved, or as zeros.
  mxfp4-scale-byte-0:
    ops: [mxfp4_quant]
    kernels: [torchao]
    data: abs(x) < 2**-124
    findings: [inaccurate]
    subjects: [q_codes]
    ceiling: 4
    versions: ">=2.11"
    cause: *scale-byte-0
  gate-up-gradient-stays-flat:
    ops: [act_and_mul_packed]
    kernels: [liger]
    where: grad and ndim != 2
    findings: [raised]
    error: invalid gradient
    versions: ">=2.11"
    cause: The backward of Liger 0.8.7 returns the gradient as a matrix, whatever the input's rank.
  relu-squared-loses-nan:
    ops: [relu_squared]
    kernels: [liger]
    data: has_nan
    findings: [non_finite]
    versions: ">=2.11"
    sometimes: true
    cause: Liger 0.8.7 takes a maximum with 0 that prefers the number, so NaN gives 0.
  jsd-of-masked-tokens:
    ops: [jsd_loss]
    kernels: [liger]
    data: has_inf
    findings: [non_finite]
    versions: ">=2.11"
    cause: Liger 0.8.7 multiplies a probability of 0 by a difference of logarithms that are both -inf.
  eager-attention-rounds-logits:
    ops: [windowed_softcap_sink_attention]
    kernels: [transformers]
    dtypes: [bfloat16]
    data: abs(query).max() * abs(key).max() > 2**15
    findings: [inaccurate]
    subjects: [grad_query, grad_key, grad_value]
    ceiling: 1e20
    versions: ">=2.11"
    cause: >-
      transformers 5.27 rounds logits to 16 bits. Past 2**16, those that are hundreds apart become equal, and keys that
      should have no weight share it evenly.
  sinks-take-the-gradient-of-the-maximum:
    ops: [windowed_softcap_sink_attention]
    kernels: [transformers]
    dtypes: [float16, bfloat16]
    findings: [inaccurate]
    subjects: [grad_sinks]
    ceiling: 8
    versions: ">=2.11"
    cause: >-
      gpt-oss in transformers 5.27 subtracts each row's maximum without detaching it. Where that is the sink, it gets
      the rounding errors of the whole row's gradients.
  merge-reads-empty-parts:
    ops: [merge_attention_states]
    where: UNWRITTEN and EMPTY
    data: np.isinf(lses).any(0).T[..., None]
    findings: [non_finite]
    subjects: [out]
    versions: ">=2.11"
    cause: vLLM 0.36 multiplies an empty part by a weight of 0, so a NaN in it spreads.
  merge-loses-nan:
    ops: [merge_attention_states]
    data: np.isnan(lses).any()
    findings: [non_finite]
    versions: ">=2.11"
    sometimes: true
    cause: vLLM 0.36 takes a maximum that prefers -inf to NaN, and then treats both parts as empty.
  split-decode-skips-empty-sequences:
    ops: [paged_attention_decode]
    data: (seq_lens == 0)[:, None, None]
    findings: [unwritten]
    versions: ">=2.11"
    cause: With split keys, vLLM 0.36 writes nothing for a sequence of length 0. Without, it writes zeros.
  mla-of-empty-sequences:
    ops: [mla_decode]
    data: (seq_lens == 0)[:, None, None]
    findings: [non_finite]
    subjects: [out]
    versions: ">=2.11"
    cause: vLLM 0.36 divides 0 by 0 for a sequence of length 0.
  softplus-without-log1p:
    ops: [mamba2_chunk_scan, selective_state_update]
    kernels: [vllm]
    where: dt_softplus
    data: dt.min() + dt_bias.min() < -4
    findings: [inaccurate]
    ceiling: 1e6
    versions: ">=2.11"
    sometimes: true
    cause: vLLM 0.36 computes log(exp(dt) + 1), so a small time step loses its digits, and is 0 from dt = -17 on.
  awq-sums-in-float16:
    ops: [w4a16_awq_gemm]
    dtypes: [float16]
    findings: [inaccurate, non_finite]
    ceiling: 200
    versions: ">=2.11"
    cause: The Triton kernel of vLLM 0.36 keeps its running sum in the result's dtype.
  awq-in-bfloat16:
    ops: [w4a16_awq_gemm]
    dtypes: [bfloat16]
    findings: [unsupported]
    error: out_dtype=bfloat16 is unsupported
    versions: ">=2.11"
    cause: That sum's dtype is one that Triton's dot does not take.
  top-p-keeps-nothing:
    ops: [top_k_top_p_renorm]
    kernels: [sglang]
    where: '"top_p" not in omitted'
    data: top_p.min() < 1e-6
    findings: [malformed]
    error: keeps too few tokens
    versions: ">=2.11"
    cause: SGLang 1.0 drops a mass of 1 - p. If the row's float32 sum is below that, every token goes.
  packed-cache-without-a-least-scale:
    ops: [mla_cache_append_packed]
    where: not ue8m0
    data: abs(latent).reshape(-1, 128).max(1).min() < 2**-117
    findings: [inaccurate]
    ceiling: 255
    versions: ">=2.11"
    cause: SGLang 1.0 multiplies a tile of zeros, or of tiny values, by the reciprocal of its scale, which is infinite.
  mxfp8-least-scale:
    ops: [mxfp8_quant_rceil]
    data: abs(x).reshape(-1, 32).max(1).min() < 1e-30
    findings: [inaccurate]
    ceiling: 1e6
    versions: ">=2.11"
    cause: SGLang 1.0 holds a block's maximum above 1e-30, so its least scale is 2**-108 and not the format's 2**-127.
  mxfp8-loses-nan:
    ops: [mxfp8_quant_rceil]
    data: has_nan
    findings: [non_finite]
    subjects: [q_scales]
    versions: ">=2.11"
    sometimes: true
    cause: The maximum and the clamp of SGLang 1.0 prefer the number, so a NaN becomes finite.
  block-gemm-reads-past-k:
    ops: [fp8_block_gemm]
    kernels: [torchao_triton]
    where: K > 128 and K % 128
    findings: [inaccurate, non_finite]
    ceiling: 1e20
    versions: ">=2.11"
    cause: torchao 0.18 masks every block along K as it does the first, so a short last one takes in the next row.
  sparse-attention-loses-nan:
    ops: [sparse_attention]
    data: np.isnan(out)
    findings: [non_finite, inaccurate]
    subjects: [out]
    ceiling: 1000
    versions: ">=2.11"
    cause: fla 0.6 gives zeros unless a row's sum of weights is above 0, which a NaN is not.
  gate-gradient-cancels:
    ops: [gated_delta_rule, gated_linear_attention, kimi_delta_attention]
    kernels: [fla_chunks]
    where: '"initial_state" in omitted'
    findings: [inaccurate]
    subjects: [grad_g]
    ceiling: 1e5
    versions: ">=2.11"
    sometimes: true
    cause: >-
      fla 0.6 takes a gate's gradient as a running sum of 16-bit terms that cancel. Where the state is still zero, so is
      the gradient, and their rounding errors are left. The recurrence gives no budget for that.
