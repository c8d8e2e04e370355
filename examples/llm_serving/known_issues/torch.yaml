issues:
  mxfp8-scale-byte-0:
    ops: [mxfp8_quant]
    kernels: [torchao]
    data: abs(x.T if COLUMNS else x) < 2**-111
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
