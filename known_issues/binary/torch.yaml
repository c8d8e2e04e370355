version: 1
issues:
  fmod-gradient-rounded-quotient:
    ops: [fmod]
    dtypes: [float16, bfloat16]
    where: grad
    findings: [inaccurate]
    subjects: [grad_y, grad2_out]
    ceiling: 150
    versions: ">=2.11"
    cause: >-
      The backward takes the whole part of x / y after rounding it to 16 bits, so it can be off by one.
    repro: |
      import torch
      x, y = (torch.full((2,), each).half().requires_grad_() for each in (3.002, 1.001))
      assert torch.autograd.grad(torch.fmod(x, y)[0], y)[0][0] == -2

  binary-float16-derivative-overflows:
    ops: [fmod, gammainc, gammaincc, hypot, pow, xlogy]
    dtypes: [float16]
    where: grad and values in ("wide_range", "extreme", "dense")
    findings: [non_finite]
    subjects: [grad_x, grad_y, grad2_x, grad2_y, grad2_out]
    sometimes: true
    versions: ">=2.11"
    cause: >-
      The backward stores a factor of the gradient in float16, where it overflows although the gradient fits.
    repro: |
      import torch
      x = torch.tensor(40000.0).half().requires_grad_()
      assert torch.autograd.grad(torch.hypot(x, x.detach()), x, x.new_tensor(2.0))[0].isfinite()  # 1.41

  heaviside-drops-nan:
    ops: [heaviside]
    where: values.startswith("nan_") or values == "pairs"
    findings: [non_finite]
    subjects: [out]
    versions: ">=2.11"
    cause: >-
      A NaN is neither zero nor positive, and so gives 0.
    repro: |
      import torch
      assert torch.heaviside(torch.tensor(float("nan")), torch.tensor(0.5)).isnan()

  hypot-gradient-nan-at-origin:
    ops: [hypot]
    where: grad and values in ("ties", "zeros", "all_zero")
    findings: [non_finite]
    subjects: [grad_x, grad_y, grad2_x, grad2_y, grad2_out]
    versions: ">=2.11"
    cause: >-
      The backward divides by the result, and so gives NaN at the origin, where norm and abs give 0.
    repro: |
      import torch
      x = torch.zeros((), requires_grad=True)
      assert torch.autograd.grad(torch.hypot(x, torch.zeros(())), x)[0].isfinite()

  xlogy-gradient-nan-at-origin:
    ops: [xlogy]
    where: grad and values in ("ties", "zeros", "all_zero")
    findings: [non_finite]
    subjects: [grad_y, grad2_x, grad2_y, grad2_out]
    versions: ">=2.11"
    cause: >-
      Where x is 0 the result is 0 for every y, but the backward gives x / y, which is NaN if y is 0 too.
    repro: |
      import torch
      y = torch.zeros((), requires_grad=True)
      assert torch.autograd.grad(torch.xlogy(torch.zeros(()), y), y)[0] == 0

  logaddexp-second-derivative-nan:
    ops: [logaddexp]
    where: grad == 2 and values in ("x8", "x300", "dense")
    findings: [non_finite]
    subjects: [grad2_x, grad2_y]
    versions: ">=2.11"
    cause: >-
      The backward is 1 / (1 + exp(y - x)). Where that exp overflows, its own derivative is 0 times infinity.
    repro: |
      import torch
      x = torch.tensor(0.0, requires_grad=True)
      (slope,) = torch.autograd.grad(torch.logaddexp(x, torch.tensor(100.0)), x, create_graph=True)
      assert torch.autograd.grad(slope, x)[0].isfinite()

  logaddexp-second-derivative-16-bit:
    ops: [logaddexp]
    dtypes: [float16, bfloat16]
    where: grad == 2
    findings: [inaccurate]
    subjects: [grad2_x, grad2_y]
    ceiling: 300
    versions: ">=2.11"
    cause: >-
      The second derivative is a chain of 16-bit steps. It squares 1 / (1 + exp(y - x)), which underflows in float16,
      and subtracts rounded terms.
    repro: |
      import torch
      x = torch.tensor(0.0).half().requires_grad_()
      (slope,) = torch.autograd.grad(torch.logaddexp(x, x.new_tensor(9.0)), x, create_graph=True)
      assert torch.autograd.grad(slope, x)[0] > 0  # 1.2e-4

  pow-gradient-overflows-early:
    ops: [pow]
    dtypes: [float32, float16, bfloat16]
    where: grad and (dtype == "float16" or values in ("dense", "wide_range", "extreme"))
    findings: [non_finite]
    subjects: [grad_x, grad_y, grad2_x, grad2_y, grad2_out]
    versions: ">=2.11"
    cause: >-
      The backward stores y * x ** (y - 1) and x ** y * log(x), which overflow although the gradient fits.
    repro: |
      import torch
      x = torch.tensor(2.0, requires_grad=True)
      assert torch.autograd.grad(x ** torch.tensor(125.0), x, torch.tensor(0.01))[0].isfinite()  # 2.7e37

  pow-gradient-rounds-exponent:
    ops: [pow]
    dtypes: [float16, bfloat16]
    where: grad
    findings: [inaccurate]
    subjects: [grad_x, grad2_x, grad2_y, grad2_out]
    ceiling: 120
    versions: ">=2.11"
    cause: >-
      The backward rounds y - 1 to 16 bits, and the power magnifies that error by log(x).
    repro: |
      import torch
      x, y = torch.tensor(2.0, dtype=torch.bfloat16, requires_grad=True), torch.tensor(-64.5).bfloat16()
      x, y = x / 2**40, y / 2**15
      assert abs(torch.autograd.grad(x**y, x)[0] / (y.double() * x.double() ** (y.double() - 1)) - 1) < 0.02

  gammainc-subnormal-shape:
    ops: [gammainc]
    dtypes: [float64, float32, bfloat16]
    where: values == "subnormal"
    findings: [inaccurate]
    subjects: [out]
    ceiling: 2e15
    versions: ">=2.11"
    cause: >-
      For a subnormal x the leading factor is taken to underflow before it is divided by x, so the result is 0 for 1.
    repro: |
      import torch
      assert torch.special.gammainc(torch.tensor(1e-39), torch.tensor(0.5)) > 0.99

  gammainc-huge-shape-nan:
    ops: [gammainc, gammaincc]
    dtypes: [float32, bfloat16]
    where: values in ("ladder", "scattered")
    findings: [non_finite]
    subjects: [out]
    versions: ">=2.11"
    cause: >-
      Past x = 4e36, x * log(y) and lgamma(x) both overflow, and their difference is NaN.
    repro: |
      import torch
      assert torch.special.gammainc(torch.tensor(7e36), torch.tensor(1e30)) == 0

  gammainc-gradient-cancels:
    ops: [gammainc, gammaincc]
    dtypes: [float32]
    where: grad and values in ("offset", "x300")
    findings: [inaccurate]
    subjects: [grad_y, grad2_y, grad2_out]
    ceiling: 80
    versions: ">=2.11"
    cause: >-
      The backward is exp((x - 1) * log(y) - y - lgamma(x)), with each of those large terms rounded to the storage type.
    repro: |
      import torch
      y = torch.tensor(1000.0, dtype=torch.float32, requires_grad=True)
      assert abs(torch.autograd.grad(torch.special.gammainc(y.detach(), y), y)[0] - 0.01261461) < 1e-6

  complex-no-bfloat16:
    ops: [complex]
    dtypes: [bfloat16]
    findings: [raised]
    error: Expected both inputs to be Half, Float or Double
    versions: ">=2.11"
    cause: >-
      There is no complex type with bfloat16 parts.
    repro: |
      import torch
      torch.complex(torch.ones(1).bfloat16(), torch.ones(1).bfloat16())

  one-hot-only-int64:
    ops: [one_hot]
    dtypes: [int32]
    findings: [raised]
    error: only applicable to index tensor
    versions: ">=2.11"
    cause: >-
      The labels must be int64.
    repro: |
      import torch
      torch.nn.functional.one_hot(torch.zeros(1, dtype=torch.int32), 2)

  vander-backward-raises:
    ops: [vander]
    where: grad
    findings: [raised]
    error: modified by an inplace operation
    versions: ">=2.11"
    cause: >-
      The forward overwrites the input of its cumprod with the result, so the backward refuses to run.
    repro: |
      import torch
      torch.vander(torch.ones(3, requires_grad=True)).sum().backward()

  vander-constant-is-detached:
    ops: [vander]
    where: grad and (M if n is None else n) < 2
    findings: [no_backward]
    versions: ">=2.11"
    cause: >-
      With fewer than two columns the result is never joined to x, so a backward raises where the gradient is 0.
    repro: |
      import torch
      torch.vander(torch.ones(3, requires_grad=True), 1).sum().backward()

  gammainc-tail-factor-cancels:
    ops: [gammainc, gammaincc]
    dtypes: [float32]
    where: values == "x300"
    findings: [inaccurate]
    subjects: [out]
    ceiling: 3
    sometimes: true
    versions: ">=2.11"
    cause: >-
      Far from x = y the leading factor is exp(x * log(y) - y - lgamma(x)), whose large terms are each rounded.
    repro: |
      import torch
      x = torch.linspace(400, 600, 2001)
      exact = torch.special.gammaincc(x.double(), (1.5 * x).double())
      assert (torch.special.gammaincc(x, 1.5 * x) / exact - 1).abs().max() < 1e-4
