version: 1
issues:
  fmod-vector-nan:
    ops: [fmod]
    dtypes: [float64, float32, bfloat16]
    where: values in ("ladder", "scattered", "subnormal", "extreme")
    findings: [non_finite]
    subjects: [out]
    sometimes: true
    versions: ">=2.11"
    cause: >-
      The vectorised fmod gives NaN where the quotient overflows. The scalar tail does not.
    repro: |
      import torch
      assert torch.fmod(torch.full((33,), 2.0**120), torch.full((33,), 2.0**-20))[0] == 0

  floor-divide-16-bit-steps:
    ops: [floor_divide]
    dtypes: [float16, bfloat16]
    findings: [inaccurate]
    ceiling: 4
    versions: ">=2.11"
    cause: >-
      x - fmod(x, y) and its quotient by y are each rounded to 16 bits, so a large result can be off by a whole number
      or more.
    repro: |
      import torch
      x, y = (torch.full((2,), each).bfloat16() for each in (2.03125, -0.0286865234375))
      assert (x // y)[0] == -71

  xlogy-rounds-logarithm:
    ops: [xlogy]
    dtypes: [float16, bfloat16]
    findings: [inaccurate]
    subjects: [out]
    ceiling: 2
    versions: ">=2.11"
    cause: >-
      The logarithm is rounded to 16 bits before the product.
    repro: |
      import torch
      x, y = torch.linspace(1, 2, 99).half(), torch.linspace(2, 9, 99).half()
      exact = torch.xlogy(x.double(), y.double())
      assert ((torch.xlogy(x, y) - exact).abs() <= exact * 2**-11).all()

  subtract-tail-rounds-product:
    ops: [subtract]
    dtypes: [float16, bfloat16]
    where: alpha != 1
    findings: [inaccurate]
    subjects: [out]
    ceiling: 1100
    sometimes: true
    versions: ">=2.11"
    cause: >-
      Outside the vector loop, alpha * y is rounded to 16 bits before the subtraction.
    repro: |
      import torch
      x, y = torch.tensor([3.0]).bfloat16(), torch.tensor([1 + 2**-7]).bfloat16()
      assert torch.sub(x, y, alpha=3) == -3 * 2**-7

  gammainc-single-precision-pi:
    ops: [gammainc, gammaincc]
    dtypes: [float64]
    where: >-
      values in ("x8", "x300", "offset", "negative_offset", "ascending", "descending", "outlier", "dense", "ladder",
      "scattered", "wide_range", "extreme")
    findings: [inaccurate]
    subjects: [out]
    ceiling: 1e6
    versions: ">=2.11"
    cause: >-
      The expansion for x close to y and over 20 takes pi as a float, which leaves nine digits.
    repro: |
      import torch
      x = torch.tensor(30.0, dtype=torch.float64)
      assert abs(torch.special.gammainc(x, x) - 0.5242830138936801) < 1e-13

  gammainc-power-underflows:
    ops: [gammainc]
    dtypes: [float32, bfloat16]
    where: values == "x300"
    findings: [inaccurate]
    subjects: [out]
    ceiling: 4e4
    sometimes: true
    versions: ">=2.11"
    cause: >-
      Just under x = 200, a power in the leading factor is a subnormal float, and the result can be twice too large.
    repro: |
      import torch
      assert torch.special.gammainc(torch.tensor(198.4188), torch.tensor(120.76919)) < 7e-11  # 6.16e-11

  gammainc-16-bit-gradient-cancels:
    ops: [gammainc, gammaincc]
    dtypes: [float16, bfloat16]
    where: grad and values in ("offset", "x300")
    findings: [inaccurate]
    subjects: [grad_y, grad2_y, grad2_out]
    ceiling: 4e4
    versions: ">=2.11"
    cause: >-
      The backward is exp((x - 1) * log(y) - y - lgamma(x)), with each of those large terms rounded to the storage type.
      Near x = y = 1000 no digit is left.
    repro: |
      import torch
      y = torch.tensor(1000.0, dtype=torch.bfloat16, requires_grad=True)
      assert abs(torch.autograd.grad(torch.special.gammainc(y.detach(), y), y)[0] - 0.01261461) < 1e-3

  gammainc-16-bit-gradient-rounds:
    ops: [gammainc, gammaincc]
    dtypes: [float16, bfloat16]
    where: grad and values not in ("offset", "x300")
    findings: [inaccurate]
    subjects: [grad_y, grad2_y, grad2_out]
    ceiling: 8
    versions: ">=2.11"
    cause: >-
      The backward takes exp of a sum whose terms are each rounded to 16 bits.
    repro: |
      import torch
      x, y = torch.tensor(20.0).bfloat16(), torch.tensor(19.0).bfloat16().requires_grad_()
      assert abs(torch.autograd.grad(torch.special.gammainc(x, y), y)[0] / 0.0911231 - 1) < 0.02

  logspace-rounds-start:
    ops: [logspace]
    dtypes: [float16, bfloat16]
    where: start == 0.1 and num > 1
    findings: [inaccurate]
    ceiling: 9
    versions: ">=2.11"
    cause: >-
      The start is rounded to 16 bits, and the power magnifies that error.
    repro: |
      import torch
      assert abs(torch.logspace(30.1, 0, 2, 2.0, dtype=torch.bfloat16)[0].double() / 2**30.1 - 1) < 2**-8
