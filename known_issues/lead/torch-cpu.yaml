issues:
  dirichlet-no-16-bit:
    ops: [dirichlet]
    dtypes: [float16, bfloat16]
    findings: [unsupported]
    versions: ">=2.11"
    cause: The CPU sampler has only float32 and float64.
