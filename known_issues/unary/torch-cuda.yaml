# The activations and the functions of one operand: torch on CUDA.
version: 1
issues:
  hardsigmoid-hardswish-float32-sixth:
    ops: [hardsigmoid, hardswish]
    dtypes: [float64]
    findings: [inaccurate]
    subjects: [out]
    ceiling: 6e7
    versions: ">=2.11"
    cause: >-
      The constant 1/6 is worked out in float32.
    repro: |
      import torch
      import torch.nn.functional as F
      assert abs(F.hardswish(torch.tensor(-1.5, dtype=torch.float64, device="cuda")) + 0.375) < 1e-15

  exp-complex-early-overflow:
    ops: [exp]
    dtypes: [complex64]
    where: values in ("x300", "dense", "wide_range", "extreme", "ladder", "scattered")
    findings: [non_finite]
    subjects: [out]
    versions: ">=2.11"
    cause: >-
      exp of the real part overflows before the cosine and the sine scale it down.
    repro: |
      import torch
      assert torch.tensor(88.9 + 0.8j, device="cuda").exp().isfinite()  # 2.8e38 + 2.9e38j

  round-decimals-in-16-bits:
    ops: [round]
    dtypes: [float16, bfloat16]
    where: decimals != 0
    findings: [inaccurate, non_finite]
    subjects: [out]
    ceiling: 3
    versions: ">=2.11"
    cause: >-
      x is scaled by the power of ten in the 16-bit type, which rounds it, and in float16 overflows past 655 for two
      decimals.
    repro: |
      import torch
      assert torch.tensor(677.0, device="cuda").half().round(decimals=2) == 677

  angle-no-16-bit-kernels:
    ops: [angle]
    dtypes: [float16, bfloat16]
    findings: [unsupported]
    versions: ">=2.11"
    cause: >-
      The CUDA kernel takes only float32, float64 and complex dtypes.
