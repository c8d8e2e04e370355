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
