version: 1
issues:
  gammainc-no-16-bit-kernels:
    ops: [gammainc, gammaincc]
    dtypes: [float16, bfloat16]
    findings: [unsupported]
    versions: ">=2.11"
    cause: >-
      The CUDA kernels take only float32 and float64.

  gammainc-ten-digit-pi:
    ops: [gammainc, gammaincc]
    dtypes: [float64]
    where: >-
      values in ("x8", "x300", "offset", "negative_offset", "ascending", "descending", "outlier", "dense", "ladder",
      "scattered", "wide_range", "extreme")
    findings: [inaccurate]
    subjects: [out]
    ceiling: 250
    versions: ">=2.11"
    cause: >-
      The expansion for x close to y and over 20 takes pi to ten decimals, which leaves twelve digits.
    repro: |
      import torch
      x = torch.tensor(30.0, dtype=torch.float64, device="cuda")
      assert abs(torch.special.gammainc(x, x) - 0.5242830138936801) < 5e-14

  logspace-in-16-bits:
    ops: [logspace]
    dtypes: [float16, bfloat16]
    where: num > 1
    findings: [inaccurate, bias, scale]
    ceiling: 4e7
    versions: ">=2.11"
    cause: >-
      The base, the step and each exponent are rounded to 16 bits. In float16 a count past 65,504 is infinite, and the
      step 0.
    repro: |
      import torch
      assert torch.logspace(0, 4, 65539, dtype=torch.float16, device="cuda")[32000] > 80  # 89.8

  vander-16-bit-products:
    ops: [vander]
    dtypes: [float16, bfloat16]
    where: (M if n is None else n) > 3
    findings: [inaccurate, non_finite, bias, scale]
    subjects: [out]
    ceiling: 45
    versions: ">=2.11"
    cause: >-
      The powers come from cumprod, which rounds each partial product to 16 bits.
    repro: |
      import torch
      x = torch.linspace(1, 1.3, 33, device="cuda").half()
      assert (torch.vander(x) / torch.vander(x.double()) - 1).abs().max() < 2**-10
