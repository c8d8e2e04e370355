# The activations and the functions of one operand: torch on the CPU.
version: 1
issues:
  logit-16-bit-steps:
    ops: [logit]
    dtypes: [float16, bfloat16]
    findings: [inaccurate, bias, scale]
    subjects: [out]
    ceiling: 800
    versions: ">=2.11"
    cause: >-
      1 - x and the quotient are rounded to 16 bits before the logarithm, which loses results near 0. So is 1 - eps.
    repro: |
      import torch
      assert abs(torch.tensor(0.5 - 2**-12).half().logit() + 2**-10) < 1e-5

  logit-16-bit-eps-lost:
    ops: [logit]
    dtypes: [float16, bfloat16]
    where: eps == 1e-6
    findings: [non_finite]
    subjects: [out, grad_x, grad2_x, grad2_out]
    versions: ">=2.11"
    cause: >-
      1 - eps is rounded to 16 bits, where it is 1, so nothing is clipped at the upper end.
    repro: |
      import torch
      assert torch.tensor(1.0).half().logit(1e-6).isfinite()  # 13.8

  rsqrt-16-bit-rounds-twice:
    ops: [rsqrt]
    dtypes: [float16, bfloat16]
    findings: [inaccurate]
    subjects: [out]
    ceiling: 3
    sometimes: true
    versions: ">=2.11"
    cause: >-
      Outside the vectorised body, the root is rounded to 16 bits before the division.
    repro: |
      import torch
      x = torch.linspace(1, 4, 2000).half()
      assert torch.equal(x[::2].rsqrt(), x.rsqrt()[::2])

  cosh-sinh-vector-overflow:
    ops: [cosh, sinh]
    dtypes: [float64, float32, bfloat16]
    where: values in ("x300", "dense", "wide_range", "extreme", "ladder", "scattered")
    findings: [non_finite]
    subjects: [out, grad_x, grad2_x, grad2_out]
    sometimes: true
    versions: ">=2.11"
    cause: >-
      The vectorised path overflows where exp(|x|) does, though the result is half of that.
    repro: |
      import torch
      assert torch.cosh(torch.full((33,), 89.0)).isfinite().all()  # 2.2e38

  atan-float16-second-derivative:
    ops: [atan]
    dtypes: [float16]
    where: grad == 2 and values in ("x300", "dense")
    findings: [inaccurate]
    subjects: [grad2_x]
    ceiling: 12
    sometimes: true
    versions: ">=2.11"
    cause: >-
      The double backward divides by 1 + x * x twice in float16, and underflows before it multiplies by x.
    repro: |
      import torch
      x = torch.tensor(100.0, dtype=torch.float16, requires_grad=True)
      (slope,) = torch.autograd.grad(x.atan(), x, create_graph=True)
      (second,) = torch.autograd.grad(slope, x)
      assert second < 0  # -2e-6
