# The activations and the functions of one operand: torch on any device.
version: 1
issues:
  celu-gradient-float32-alpha:
    ops: [celu]
    dtypes: [float64]
    where: grad and alpha == 0.3
    findings: [inaccurate]
    subjects: [grad_x, grad2_x, grad2_out]
    ceiling: 300
    versions: ">=2.11"
    cause: >-
      The backward rounds alpha to float32 before it takes its reciprocal.
    repro: |
      import math
      import torch
      import torch.nn.functional as F
      x = torch.tensor(-1.0, dtype=torch.float64, requires_grad=True)
      (slope,) = torch.autograd.grad(F.celu(x, 0.3), x)
      assert abs(slope / math.exp(-1 / 0.3) - 1) < 1e-12

  hardsigmoid-gradient-float32-sixth:
    ops: [hardsigmoid]
    dtypes: [float64]
    where: grad
    findings: [inaccurate]
    subjects: [grad_x]
    ceiling: 8
    versions: ">=2.11"
    cause: >-
      The backward's constant 1/6 is worked out in float32.
    repro: |
      import torch
      import torch.nn.functional as F
      x = torch.tensor(0.0, dtype=torch.float64, requires_grad=True)
      (slope,) = torch.autograd.grad(F.hardsigmoid(x), x)
      assert abs(slope - 1 / 6) < 1e-15

  hardswish-overflow-near-largest:
    ops: [hardswish]
    dtypes: [float64, float32, bfloat16]
    where: values in ("ladder", "scattered")
    findings: [non_finite]
    subjects: [out]
    versions: ">=2.11"
    cause: >-
      x is multiplied by 6 before it is divided by 6, so results above a sixth of the largest number overflow.
    repro: |
      import torch
      import torch.nn.functional as F
      assert F.hardswish(torch.tensor(1e38)).isfinite()

  mish-second-derivative-nan:
    ops: [mish]
    where: grad == 2 and values in ("x8", "x300", "dense")
    findings: [non_finite]
    subjects: [grad2_x]
    versions: ">=2.11"
    cause: >-
      The differentiable backward takes log1p(exp(x)). Where exp overflows, past 11 in float16 and 88 in float32, its
      derivative is 0 times infinity.
    repro: |
      import torch
      import torch.nn.functional as F
      x = torch.tensor(100.0, dtype=torch.float32, requires_grad=True)
      (slope,) = torch.autograd.grad(F.mish(x), x, create_graph=True)
      (second,) = torch.autograd.grad(slope, x)
      assert second.isfinite()

  silu-mish-16-bit-second-derivative:
    ops: [mish, silu]
    dtypes: [float16, bfloat16]
    where: grad == 2 and values in ("x8", "dense")
    findings: [inaccurate]
    subjects: [grad2_x]
    ceiling: 6
    sometimes: true
    versions: ">=2.11"
    cause: >-
      The double backward is composed of 16-bit ops. The sigmoid rounds to 1, and x multiplies that error.
    repro: |
      import torch
      import torch.nn.functional as F
      x = torch.tensor(9.0, dtype=torch.float16, requires_grad=True)
      (slope,) = torch.autograd.grad(F.silu(x), x, create_graph=True)
      (second,) = torch.autograd.grad(slope, x)
      assert second < -4e-4  # -8.6e-4

  softplus-second-derivative-tail:
    ops: [softplus]
    where: grad == 2
    findings: [inaccurate]
    subjects: [grad2_x]
    ceiling: 1e6
    versions: ">=2.11"
    cause: >-
      The double backward takes s * (1 - s) of the rounded sigmoid, which cancels for a positive x.
    repro: |
      import torch
      import torch.nn.functional as F
      x = torch.tensor(18.0, dtype=torch.float32, requires_grad=True)
      (slope,) = torch.autograd.grad(F.softplus(x), x, create_graph=True)
      (second,) = torch.autograd.grad(slope, x)
      assert second > 0  # 1.5e-8

  expm1-gradient-tail:
    ops: [expm1]
    where: grad and values not in ("positive", "small", "offset", "all_zero", "constant")
    findings: [inaccurate]
    subjects: [grad_x, grad2_x, grad2_out]
    ceiling: 2e14
    versions: ">=2.11"
    cause: >-
      The backward adds 1 to the rounded result, which cancels for a negative x.
    repro: |
      import torch
      x = torch.tensor(-20.0, dtype=torch.float32, requires_grad=True)
      (slope,) = torch.autograd.grad(x.expm1(), x)
      assert slope > 0  # 2.1e-9

  asinh-acosh-float16-square-overflows:
    ops: [acosh, asinh]
    dtypes: [float16]
    where: grad and values in ("x300", "offset", "dense", "wide_range", "extreme")
    findings: [inaccurate]
    subjects: [grad_x, grad2_x, grad2_out]
    ceiling: 500
    versions: ">=2.11"
    cause: >-
      The backward squares x in float16, so the gradient is 0 past 256.
    repro: |
      import torch
      x = torch.tensor(300.0, dtype=torch.float16, requires_grad=True)
      (slope,) = torch.autograd.grad(x.asinh(), x)
      assert slope > 0  # 1 / 300

  log10-float16-gradient-vanishes:
    ops: [log10]
    dtypes: [float16]
    where: grad and values in ("wide_range", "extreme")
    findings: [inaccurate]
    subjects: [grad_x]
    ceiling: 200
    sometimes: true
    versions: ">=2.11"
    cause: >-
      The backward multiplies x by log(10) in float16, which overflows past 28,448.
    repro: |
      import torch
      x = torch.tensor(30000.0, dtype=torch.float16, requires_grad=True)
      (slope,) = torch.autograd.grad(x.log10(), x, x.new_tensor(1000))
      assert slope > 0  # 0.0145

  atanh-16-bit-gradient:
    ops: [atanh]
    dtypes: [float16, bfloat16]
    where: grad
    findings: [inaccurate]
    subjects: [grad_x, grad2_x, grad2_out]
    ceiling: 3
    sometimes: true
    versions: ">=2.11"
    cause: >-
      The backward rounds x * x to 16 bits before it takes that from 1.
    repro: |
      import torch
      x = torch.tensor(1 - 2**-6, dtype=torch.float16, requires_grad=True)
      (slope,) = torch.autograd.grad(x.atanh(), x)
      assert abs(slope - 32.252) < 0.1

  erfc-16-bit-gradient:
    ops: [erfc]
    dtypes: [float16, bfloat16]
    where: grad
    findings: [inaccurate]
    subjects: [grad_x, grad2_x, grad2_out]
    ceiling: 40
    versions: ">=2.11"
    cause: >-
      The backward rounds x * x to 16 bits, and exp magnifies that error by x * x.
    repro: |
      import torch
      x = torch.tensor(8.5625, dtype=torch.bfloat16, requires_grad=True)
      (slope,) = torch.autograd.grad(torch.erfc(x), x)
      assert abs(slope / -1.6277e-32 - 1) < 0.05

  unary-float16-gradient-overflows-early:
    ops: [digamma, reciprocal, rsqrt, tan]
    dtypes: [float16]
    where: grad
    findings: [non_finite]
    subjects: [grad_x, grad2_x, grad2_out]
    versions: ">=2.11"
    cause: >-
      The backward stores the derivative, or a power of the result, in float16, where it overflows although its
      product with the upstream gradient fits.
    repro: |
      import torch
      x = torch.tensor(0.002, dtype=torch.float16, requires_grad=True)
      (slope,) = torch.autograd.grad(x.reciprocal(), x, x.new_tensor(0.01))
      assert slope.isfinite()  # -2500

  i0-i1-early-overflow:
    ops: [i0, i1]
    dtypes: [float64, float32, bfloat16]
    where: values in ("x300", "dense", "wide_range", "extreme", "ladder", "scattered")
    findings: [non_finite]
    subjects: [out, grad_x, grad2_x, grad2_out]
    versions: ">=2.11"
    cause: >-
      exp(|x|) overflows before it is divided by sqrt(2 pi |x|): from 88.7 to 91.9 in float32, and 709.8 to 714 in
      float64.
    repro: |
      import torch
      assert torch.i0(torch.tensor(90.0)).isfinite()  # 5.1e37

  i1-second-derivative-near-zero:
    ops: [i1]
    dtypes: [float64, float32]
    where: grad == 2
    findings: [inaccurate]
    subjects: [grad2_x]
    ceiling: 1e6
    versions: ">=2.11"
    cause: >-
      The derivative of i0(x) - i1(x) / x has terms of size 1 / x, which cancel.
    repro: |
      import torch
      x = torch.tensor(0.0001, dtype=torch.float32, requires_grad=True)
      (slope,) = torch.autograd.grad(torch.special.i1(x), x, create_graph=True)
      (second,) = torch.autograd.grad(slope, x)
      assert abs(second / 3.75e-5 - 1) < 0.01

  i1-no-16-bit-backward:
    ops: [i0, i1]
    dtypes: [float16, bfloat16]
    where: grad
    findings: [unsupported]
    versions: ">=2.11"
    cause: >-
      The backward of i1, which is also the double backward of i0, takes only float32 and float64.

  logit-16-bit-second-derivative:
    ops: [logit]
    dtypes: [float16, bfloat16]
    where: grad == 2
    findings: [inaccurate, non_finite]
    subjects: [grad2_x]
    ceiling: 60
    versions: ">=2.11"
    cause: >-
      The double backward is composed of 16-bit ops. Its two terms cancel near 1/2, and overflow float16 near 0 and 1.
    repro: |
      import torch
      x = torch.tensor(0.494140625, dtype=torch.bfloat16, requires_grad=True)
      (slope,) = torch.autograd.grad(x.logit(), x, create_graph=True)
      (second,) = torch.autograd.grad(slope, x)
      assert abs(second + 0.1876) < 0.01

  round-decimals-overflow:
    ops: [round]
    dtypes: [float64, float32, bfloat16]
    where: decimals > 0 and values in ("ladder", "scattered")
    findings: [non_finite]
    subjects: [out]
    versions: ">=2.11"
    cause: >-
      x is multiplied by the power of ten even where it is a whole number already, and overflows.
    repro: |
      import torch
      assert torch.tensor(1e37).round(decimals=2).isfinite()

  sign-drops-nan:
    ops: [sign]
    dtypes: [float64, float32, float16, bfloat16]
    where: values.startswith("nan_") or values == "pairs"
    findings: [non_finite]
    subjects: [out]
    versions: ">=2.11"
    cause: >-
      It is (0 < x) - (x < 0), which is 0 for NaN.
    repro: |
      import torch
      assert torch.tensor(float("nan")).sign().isnan()

  sinc-nan-near-largest:
    ops: [sinc]
    dtypes: [float64, float32, bfloat16]
    where: values in ("ladder", "scattered")
    findings: [non_finite]
    subjects: [out]
    versions: ">=2.11"
    cause: >-
      pi * x overflows, and the sine of infinity is NaN.
    repro: |
      import torch
      assert torch.sinc(torch.tensor(2e38)).isfinite()

  sinc-second-derivative-nan-at-zero:
    ops: [sinc]
    where: grad == 2 and values in ("ties", "zeros")
    findings: [non_finite]
    subjects: [grad2_x, grad2_out]
    versions: ">=2.11"
    cause: >-
      The backward masks its 0 / 0 at zero with a where, whose other branch is still differentiated.
    repro: |
      import math
      import torch
      x = torch.tensor(0.0, dtype=torch.float64, requires_grad=True)
      (slope,) = torch.autograd.grad(torch.sinc(x), x, create_graph=True)
      (second,) = torch.autograd.grad(slope, x)
      assert abs(second + math.pi**2 / 3) < 1e-12

  sinc-gradient-cancels-near-zero:
    ops: [sinc]
    dtypes: [float64, float32]
    where: grad
    findings: [inaccurate]
    subjects: [grad_x, grad2_x, grad2_out]
    ceiling: 2e7
    versions: ">=2.11"
    cause: >-
      The backward takes pi x cos(pi x) - sin(pi x), which cancels for a small x.
    repro: |
      import torch
      x = torch.tensor(0.0001, dtype=torch.float32, requires_grad=True)
      (slope,) = torch.autograd.grad(torch.sinc(x), x)
      assert abs(slope / -3.2899e-4 - 1) < 0.01

  sinc-16-bit-gradient:
    ops: [sinc]
    dtypes: [float16, bfloat16]
    where: grad
    findings: [inaccurate, bias, scale, non_finite]
    subjects: [grad_x, grad2_x, grad2_out]
    ceiling: 100000
    versions: ">=2.11"
    cause: >-
      The backward is composed of 16-bit ops. It cancels for a small x, loses the phase of pi * x for a large one, and
      overflows float16 in x * x.
    repro: |
      import torch
      x = torch.tensor(200.0, dtype=torch.float16, requires_grad=True)
      (slope,) = torch.autograd.grad(torch.sinc(x), x)
      assert abs(slope - 1 / 200) < 1e-4

  erfinv-float16-gradient:
    ops: [erfinv]
    dtypes: [float16]
    where: grad
    findings: [inaccurate]
    subjects: [grad_x, grad2_x, grad2_out]
    ceiling: 2.5
    sometimes: true
    versions: ">=2.11"
    cause: >-
      The backward rounds both the result and its square to float16, and exp magnifies the two errors near 1.
    repro: |
      import torch
      x = torch.tensor(1 - 2**-11, dtype=torch.float16, requires_grad=True)
      (slope,) = torch.autograd.grad(x.erfinv(), x)
      assert abs(slope - 387.29) < 1.5

  digamma-beside-a-pole:
    ops: [digamma]
    dtypes: [float64]
    where: values == "near_one"
    findings: [inaccurate]
    subjects: [out]
    ceiling: 60
    sometimes: true
    versions: ">=2.11"
    cause: >-
      The reflection takes tan(pi * r) of the fractional part r, which rounds away the distance to a pole when r is
      near -1.
    repro: |
      import torch
      assert abs(torch.tensor(2**-53 - 1, dtype=torch.float64).digamma() / -(2**53) - 1) < 0.01
