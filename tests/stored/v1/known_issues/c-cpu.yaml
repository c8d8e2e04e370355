version: 1
issues:
  relu-drops-nan:
    ops: [relu]
    checks: [special_values]
    findings: [non_finite]
    versions: ">=0.1"
    cause: A comparison with NaN is false, so the kernel returns 0.
