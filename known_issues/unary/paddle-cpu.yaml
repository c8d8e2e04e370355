# The activations and the functions of one operand: Paddle on the CPU.
version: 1
issues:
  unary-no-16-bit-kernels:
    ops: [abs, acos, acosh, angle, asin, asinh, atan, atanh, celu, conj, cos, cosh, digamma, elu, erfinv, glu,
      hardsigmoid, hardswish, hardtanh, i0, i1, leaky_relu, logit, maxout, mish, prelu, reciprocal, round, rsqrt, selu,
      sigmoid, sign, silu, sin, sinc, sinh, softplus, sqrt, square, tan, tanh, trunc]
    dtypes: [float16, bfloat16]
    findings: [unsupported]
    versions: ">=3.3"
    cause: >-
      The CPU build registers no kernel for float16 or bfloat16.

  exp-no-bfloat16-kernels:
    ops: [exp, expm1]
    dtypes: [bfloat16]
    findings: [unsupported]
    versions: ">=3.3"
    cause: >-
      The CPU build registers no kernel for bfloat16.

  exp-log-no-16-bit-backward:
    ops: [exp, log, log10, log1p, log2]
    dtypes: [float16, bfloat16]
    where: grad
    findings: [unsupported]
    versions: ">=3.3"
    cause: >-
      The CPU build registers no 16-bit kernel for the backward.

  abs-no-int8-kernel:
    ops: [abs]
    dtypes: [int8]
    findings: [unsupported]
    versions: ">=3.3"
    cause: >-
      The CPU build registers no kernel for int8.

  real-refuses-real-input:
    ops: [real]
    dtypes: [float32]
    findings: [unsupported]
    versions: ">=3.3"
    cause: >-
      The kernel is registered for complex dtypes alone.

  sqrt-no-complex-second-derivative:
    ops: [sqrt]
    dtypes: [complex64]
    where: grad == 2
    findings: [unsupported]
    versions: ">=3.3"
    cause: >-
      The double backward is registered for real dtypes alone.

  nan-to-num-refuses-16-bits:
    ops: [nan_to_num]
    dtypes: [float16, bfloat16]
    findings: [raised]
    error: AssertionError
    versions: ">=3.3"
    cause: >-
      A bare assert admits only float32 and float64.
    repro: |
      import paddle
      paddle.nan_to_num(paddle.to_tensor([1.0], "float16"))

  abs-complex-second-derivative-raises:
    ops: [abs]
    dtypes: [complex64]
    where: grad == 2
    findings: [raised]
    error: not supported when casting
    versions: ">=3.3"
    cause: >-
      The double backward tries to cast its complex tangent to the result's real dtype.
    repro: |
      import paddle
      x, upstream = (paddle.to_tensor([each], stop_gradient=False) for each in (1 + 1j, 1.0))
      (slope,) = paddle.grad(x.abs(), x, upstream, create_graph=True)
      paddle.grad(slope, upstream)

  exp-log-square-complex-second-derivative:
    ops: [exp, log, square]
    dtypes: [complex64]
    where: grad == 2
    findings: [inaccurate]
    subjects: [grad2_x, grad2_out]
    ceiling: 1e7
    versions: ">=3.3"
    cause: >-
      The double backward does not conjugate as the backward does, so it is wrong for a complex tangent or input.
    repro: |
      import paddle
      x = paddle.to_tensor([1 + 0j], "complex64", stop_gradient=False)
      (slope,) = paddle.grad(x.log(), x, create_graph=True)
      (second,) = paddle.grad(slope, x, paddle.to_tensor([1j]))
      assert second.item() == 1j

  elu-exp-minus-one:
    ops: [celu, elu, selu]
    dtypes: [float64, float32]
    where: values not in ("positive", "offset", "all_zero", "constant")
    findings: [inaccurate]
    subjects: [out]
    ceiling: 2e15
    versions: ">=3.3"
    cause: >-
      It takes exp(x) - 1 without expm1, so the result for a small negative x has an absolute error of one epsilon.
    repro: |
      import paddle
      import paddle.nn.functional as F
      assert F.elu(paddle.to_tensor([-1e-08])) < 0

  elu-float32-alpha:
    ops: [celu, elu]
    dtypes: [float64]
    where: alpha == 0.3
    findings: [inaccurate]
    subjects: [out, grad_x, grad2_x, grad2_out]
    ceiling: 1e8
    versions: ">=3.3"
    cause: >-
      alpha is passed as a float32.
    repro: |
      import paddle
      import paddle.nn.functional as F
      assert abs(F.elu(paddle.to_tensor([-100.0], "float64"), 0.3).item() + 0.3) < 1e-15

  selu-hardsigmoid-float32-constants:
    ops: [hardsigmoid, selu]
    dtypes: [float64]
    findings: [inaccurate]
    subjects: [out, grad_x]
    ceiling: 1e8
    versions: ">=3.3"
    cause: >-
      selu's scale and alpha, and hardsigmoid's slope, are passed as float32.
    repro: |
      import paddle
      import paddle.nn.functional as F
      assert abs(F.selu(paddle.to_tensor([1.0], "float64")).item() - 1.0507009873554805) < 1e-15

  celu-gradient-nan:
    ops: [celu]
    dtypes: [float64, float32]
    where: grad and values in ("x8", "x300", "offset", "dense", "wide_range", "extreme")
    findings: [non_finite]
    subjects: [grad_x]
    versions: ">=3.3"
    cause: >-
      The backward multiplies exp(x / alpha) by a mask, which gives NaN for a positive x where exp overflows.
    repro: |
      import paddle
      import paddle.nn.functional as F
      x = paddle.to_tensor([100.0], "float32", stop_gradient=False)
      (slope,) = paddle.grad(F.celu(x), x)
      assert slope == 1

  elu-second-derivative-nan:
    ops: [celu, elu]
    dtypes: [float64, float32]
    where: grad == 2 and values in ("x300", "dense")
    findings: [non_finite]
    subjects: [grad2_x, grad2_out]
    versions: ">=3.3"
    cause: >-
      The double backward multiplies exp(x) by a mask, which gives NaN for a positive x where exp overflows.
    repro: |
      import paddle
      import paddle.nn.functional as F
      x = paddle.to_tensor([100.0], "float32", stop_gradient=False)
      (slope,) = paddle.grad(F.elu(x), x, create_graph=True)
      (second,) = paddle.grad(slope, x)
      assert second == 0

  silu-gradient-nan:
    ops: [silu]
    dtypes: [float64, float32]
    where: grad and values in ("x300", "negative_offset", "dense", "wide_range", "extreme")
    findings: [non_finite]
    subjects: [grad_x, grad2_x, grad2_out]
    versions: ">=3.3"
    cause: >-
      The backward divides x * exp(-x) by 1 + exp(-x), and these overflow below about -84 in float32.
    repro: |
      import paddle
      import paddle.nn.functional as F
      x = paddle.to_tensor([-100.0], "float32", stop_gradient=False)
      (slope,) = paddle.grad(F.silu(x), x)
      assert slope.isfinite()

  hardswish-overflow-near-largest:
    ops: [hardswish]
    dtypes: [float64, float32]
    where: values in ("ladder", "scattered")
    findings: [non_finite]
    subjects: [out]
    versions: ">=3.3"
    cause: >-
      x is multiplied by 6 before it is divided by 6, so results above a sixth of the largest number overflow.
    repro: |
      import paddle
      import paddle.nn.functional as F
      assert F.hardswish(paddle.to_tensor([1e+38])).isfinite()

  softplus-mish-lose-tail:
    ops: [mish, softplus]
    dtypes: [float64, float32]
    where: values not in ("positive", "small", "offset", "all_zero", "constant")
    findings: [inaccurate]
    subjects: [out]
    ceiling: 4e14
    versions: ">=3.3"
    cause: >-
      It takes log(1 + exp(x)) without log1p, so the result for a negative x has an absolute error of one epsilon.
    repro: |
      import paddle
      import paddle.nn.functional as F
      assert F.softplus(paddle.to_tensor([-20.0])) > 0  # 2.06e-9

  mish-gradient-loses-tail:
    ops: [mish]
    dtypes: [float32]
    where: grad and values in ("x8", "x300", "dense", "wide_range")
    findings: [inaccurate]
    subjects: [grad_x]
    ceiling: 15
    versions: ">=3.3"
    cause: >-
      The backward works from the same log(1 + exp(x)), and x multiplies its error.
    repro: |
      import paddle
      import paddle.nn.functional as F
      x = paddle.to_tensor([-17.0], "float32", stop_gradient=False)
      (slope,) = paddle.grad(F.mish(x), x)
      assert slope < -5e-7

  maxout-starts-at-float32-lowest:
    ops: [maxout]
    dtypes: [float64, float32]
    where: values.startswith("-inf_") or values in ("pairs", "ladder", "scattered", "extreme")
    findings: [inaccurate, non_finite]
    subjects: [out]
    ceiling: 2e16
    versions: ">=3.3"
    cause: >-
      The running maximum starts at the lowest float32, which then beats -inf and any lower float64.
    repro: |
      import paddle
      import paddle.nn.functional as F
      assert F.maxout(paddle.full([1, 2, 1, 1], -1e100, "float64"), 2).item() == -1e100

  maxout-drops-nan:
    ops: [maxout]
    dtypes: [float64, float32]
    where: values.startswith("nan_") or values == "pairs"
    findings: [non_finite]
    subjects: [out]
    versions: ">=3.3"
    cause: >-
      A NaN is kept only if it is the last of its group.
    repro: |
      import paddle
      import paddle.nn.functional as F
      assert F.maxout(paddle.to_tensor([float("nan"), 1.0]).reshape([1, 2, 1, 1]), 2).isnan()

  prelu-frozen-input-crashes:
    ops: [prelu]
    dtypes: [float64, float32]
    where: grad and "x" in frozen
    findings: [crashed]
    error: SIGSEGV
    versions: ">=3.3"
    cause: >-
      The backward uses the gradient of x without checking that it is wanted.
    repro: |
      import paddle
      import paddle.nn.functional as F
      weight = paddle.ones([2], requires_grad=True)
      F.prelu(paddle.ones([3, 2]), weight).sum().backward()

  prelu-no-channels:
    ops: [prelu]
    dtypes: [float64, float32]
    where: weight.size == 0
    findings: [raised]
    error: size of weight Alpha must be one
    versions: ">=3.3"
    cause: >-
      An empty weight is taken for one shared slope, and then refused.
    repro: |
      import paddle
      import paddle.nn.functional as F
      F.prelu(paddle.ones([3, 0]), paddle.ones([0]))

  sqrt-nan-at-infinity:
    ops: [sqrt]
    dtypes: [float32]
    where: values.startswith("inf_") or values in ("pairs", "subnormal")
    findings: [non_finite]
    subjects: [out]
    sometimes: true
    versions: ">=3.3"
    cause: >-
      Eigen's vectorised float32 root multiplies x by its approximate reciprocal root. That gives NaN for infinity,
      and infinity for a negative subnormal.
    repro: |
      import paddle
      assert paddle.full([33], float("inf")).sqrt().isinf().all()

  asinh-acosh-gradient-nan:
    ops: [acosh, asinh]
    dtypes: [float32]
    where: grad and values == "extreme"
    findings: [non_finite]
    subjects: [grad_x]
    sometimes: true
    versions: ">=3.3"
    cause: >-
      x * x overflows past 1.8e19, and the vectorised root of infinity is NaN.
    repro: |
      import paddle
      x = paddle.full([33], 1e20, requires_grad=True)
      assert paddle.grad(x.asinh(), x)[0].isfinite().all()

  digamma-gradient-negative:
    ops: [digamma]
    dtypes: [float32]
    where: grad and values in ("x8", "x300", "negative_offset", "dense", "wide_range", "extreme")
    findings: [inaccurate, non_finite]
    subjects: [grad_x]
    ceiling: 1e40
    versions: ">=3.3"
    cause: >-
      Eigen's float32 zeta function sums nine terms before its asymptotic series, which diverges for x below about -7.
    repro: |
      import paddle
      x = paddle.to_tensor([-9.5], "float32", stop_gradient=False)
      (slope,) = paddle.grad(x.digamma(), x)
      assert abs(slope - 9.7697) < 0.01

  digamma-gradient-hangs:
    ops: [digamma]
    dtypes: [float64]
    where: grad and values == "extreme"
    findings: [timeout]
    sometimes: true
    versions: ">=3.3"
    cause: >-
      Eigen's float64 zeta function adds one term for each unit between x and 9, so the time grows with -x without
      bound.
    repro: |
      import paddle
      import time
      def seconds(value):
          x, start = paddle.to_tensor([value], "float64", stop_gradient=False), time.process_time()
          paddle.grad(x.digamma(), x)
          return time.process_time() - start
      assert seconds(-1e7 - 0.5) < 10 * seconds(-1.5)

  erfinv-loses-small-arguments:
    ops: [erfinv]
    dtypes: [float64, float32]
    where: values not in ("all_zero", "constant", "ties")
    findings: [inaccurate]
    subjects: [out]
    ceiling: 2e15
    versions: ">=3.3"
    cause: >-
      It is the normal quantile of (1 + x) / 2, so a small x is lost in the sum, as is the last bit of one near 1.
    repro: |
      import paddle
      assert paddle.erfinv(paddle.to_tensor([1e-08])) > 0

  erfinv-infinite-outside-domain:
    ops: [erfinv]
    dtypes: [float64, float32]
    findings: [non_finite]
    subjects: [out, grad_x]
    versions: ">=3.3"
    cause: >-
      The normal quantile gives an infinity, not NaN, for an argument outside its domain, and for one that (1 + x) / 2
      rounds to its end.
    repro: |
      import paddle
      assert paddle.erfinv(paddle.to_tensor([1.5])).isnan()

  exp-float16-tiny-results:
    ops: [exp]
    dtypes: [float16]
    where: values in ("x300", "dense", "wide_range", "extreme", "ladder", "scattered")
    findings: [inaccurate]
    subjects: [out]
    ceiling: 5000
    versions: ">=3.3"
    cause: >-
      The conversion to float16 turns results from about 2e-27 to 6e-24 into numbers as large as 1.2e-4.
    repro: |
      import paddle
      assert paddle.exp(paddle.to_tensor([-55.0], "float16")).item() == 0

  exp-complex-early-overflow:
    ops: [exp]
    dtypes: [complex64]
    where: values in ("x300", "dense", "wide_range", "extreme", "ladder", "scattered")
    findings: [non_finite]
    subjects: [out]
    versions: ">=3.3"
    cause: >-
      exp of the real part overflows before the cosine and the sine scale it down.
    repro: |
      import paddle
      assert paddle.exp(paddle.to_tensor([88.9 + 0.8j])).real().isfinite()  # 2.8e38

  expm1-gradient-tail:
    ops: [expm1]
    dtypes: [float64, float32, float16]
    where: grad and values not in ("positive", "small", "offset", "all_zero", "constant")
    findings: [inaccurate]
    subjects: [grad_x]
    ceiling: 2e14
    versions: ">=3.3"
    cause: >-
      The backward adds 1 to the rounded result, which cancels for a negative x.
    repro: |
      import paddle
      x = paddle.to_tensor([-20.0], "float32", stop_gradient=False)
      (slope,) = paddle.grad(x.expm1(), x)
      assert slope > 0  # 2.1e-9

  i0-i1-early-overflow:
    ops: [i0, i1]
    dtypes: [float64, float32]
    where: values in ("x300", "dense", "wide_range", "extreme", "ladder", "scattered")
    findings: [non_finite]
    subjects: [out, grad_x]
    versions: ">=3.3"
    cause: >-
      exp(|x|) overflows before it is divided by sqrt(2 pi |x|): from 88.7 to 91.9 in float32, and 709.8 to 714 in
      float64.
    repro: |
      import paddle
      assert paddle.i0(paddle.to_tensor([90.0])).isfinite()  # 5.1e37

  logit-subnormal:
    ops: [logit]
    dtypes: [float64, float32]
    where: values in ("subnormal", "ladder", "scattered")
    findings: [inaccurate]
    subjects: [out]
    ceiling: 120
    sometimes: true
    versions: ">=3.3"
    cause: >-
      Eigen's vectorised logarithm takes every subnormal for the smallest normal number.
    repro: |
      import paddle
      assert paddle.logit(paddle.full([33], 1e-320, "float64"))[0] < -736

  neg-zero-keeps-its-sign:
    ops: [neg]
    dtypes: [float64, float32, float16, bfloat16]
    where: values in ("ties", "zeros", "all_zero", "dyadic", "pairs", "signed_zeros", "extreme", "subnormal")
    findings: [zero_sign]
    subjects: [out]
    versions: ">=3.3"
    cause: >-
      It is -1 * x + 0, and that sum is never -0.
    repro: |
      import paddle
      assert 1 / paddle.neg(paddle.zeros([1])) < 0

  round-decimals-overflow:
    ops: [round]
    dtypes: [float64, float32]
    where: decimals > 0 and values in ("ladder", "scattered")
    findings: [non_finite]
    subjects: [out]
    versions: ">=3.3"
    cause: >-
      x is multiplied by the power of ten even where it is a whole number already, and overflows.
    repro: |
      import paddle
      assert paddle.round(paddle.to_tensor([1e+37]), 2).isfinite()

  sinc-one-for-nan:
    ops: [sinc]
    dtypes: [float64, float32]
    where: values.startswith(("nan_", "inf_", "-inf_")) or values in ("pairs", "ladder", "scattered")
    findings: [inaccurate, non_finite]
    subjects: [out]
    ceiling: 3e15
    versions: ">=3.3"
    cause: >-
      Every NaN in the result is replaced with 1: for a NaN or infinite x too, and where pi * x overflows.
    repro: |
      import paddle
      assert paddle.sinc(paddle.to_tensor([float("nan")])).isnan()

  sinc-gradient-near-zero:
    ops: [sinc]
    dtypes: [float64, float32]
    where: grad
    findings: [inaccurate]
    subjects: [grad_x, grad2_x, grad2_out]
    ceiling: 1e11
    versions: ">=3.3"
    cause: >-
      Autograd differentiates the quotient, whose two terms cancel for a small x. At 0 a constant stands in for x, so
      the second derivative is 0.
    repro: |
      import paddle
      x = paddle.to_tensor([1e-05], "float32", stop_gradient=False)
      (slope,) = paddle.grad(paddle.sinc(x), x)
      assert abs(slope / -3.2899e-5 - 1) < 0.01

  trunc-integers-through-floats:
    ops: [trunc]
    dtypes: [int64]
    where: values == "limits"
    findings: [inaccurate]
    subjects: [out]
    ceiling: 2e19
    versions: ">=3.3"
    cause: >-
      Integers go through a float64, which rounds them, and wraps the largest round to the smallest.
    repro: |
      import paddle
      assert paddle.trunc(paddle.to_tensor([2**53 + 1])).item() == 2**53 + 1
