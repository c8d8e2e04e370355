version: 1
issues:
  binary-no-16-bit-kernels:
    ops: [allclose, clip, complex, equal_all, fmin, full_batch_size_like, gammainc, gammaincc, heaviside, hypot,
      increment, logaddexp, logical_and, logical_not, logical_or, logical_xor, logspace, meshgrid, nextafter, vander,
      where]
    dtypes: [float16, bfloat16]
    findings: [unsupported]
    versions: ">=3.3"
    cause: >-
      The CPU build registers no kernel for float16 or bfloat16.

  binary-no-float16-kernels:
    ops: [maximum, minimum, pow, subtract]
    dtypes: [float16]
    findings: [unsupported]
    versions: ">=3.3"
    cause: >-
      The CPU build registers no kernel for float16.

  eye-no-bfloat16-kernel:
    ops: [eye]
    dtypes: [bfloat16]
    findings: [unsupported]
    versions: ">=3.3"
    cause: >-
      The CPU build registers no kernel for bfloat16.

  maximum-no-bfloat16-second-derivative:
    ops: [maximum, minimum]
    dtypes: [bfloat16]
    checks: [double_gradient]
    findings: [unsupported]
    versions: ">=3.3"
    cause: >-
      The second derivative needs add, which has no bfloat16 kernel on the CPU.

  gcd-no-8-bit-kernels:
    ops: [gcd, lcm]
    dtypes: [int8, uint8]
    findings: [unsupported]
    versions: ">=3.3"
    cause: >-
      They need abs, which has no kernel for 8-bit integers on the CPU.

  fmin-integers-through-floats:
    ops: [fmin]
    dtypes: [int64, int32]
    where: values == "limits"
    findings: [inaccurate]
    ceiling: 2e19
    versions: ">=3.3"
    cause: >-
      Integers are compared and returned by way of a float, which rounds them, and wraps the largest round to the
      smallest.
    repro: |
      import paddle
      x = paddle.to_tensor([2**24 + 1], "int32")
      assert paddle.fmin(x, x).item() == 2**24 + 1

  pow-int64-through-doubles:
    ops: [pow]
    dtypes: [int64]
    where: values in ("positive", "negative", "x300", "limits")
    findings: [inaccurate]
    ceiling: 2e19
    versions: ">=3.3"
    cause: >-
      The power is taken in float64, which rounds a result past 2**53, and wraps the largest round to the smallest.
    repro: |
      import paddle
      assert paddle.pow(paddle.to_tensor([7]), paddle.to_tensor([19])).item() == 7**19

  pow-gradient-overflows-before-scaling:
    ops: [pow]
    dtypes: [float32, bfloat16]
    where: grad and values in ("dense", "wide_range", "extreme")
    findings: [non_finite]
    subjects: [grad_x]
    sometimes: true
    versions: ">=3.3"
    cause: >-
      The backward multiplies factors that overflow together although the gradient fits.
    repro: |
      import paddle
      x = paddle.to_tensor([0.5], stop_gradient=False)
      assert paddle.grad(paddle.pow(x, paddle.to_tensor([-127.5])), x, paddle.to_tensor([1e-3]))[0].isfinite()  # -6.1e37

  heaviside-nan-gives-zero:
    ops: [heaviside]
    where: values.startswith("nan_") or values == "pairs"
    findings: [non_finite]
    subjects: [out]
    versions: ">=3.3"
    cause: >-
      A NaN is neither zero nor positive, and so gives 0.
    repro: |
      import paddle
      assert paddle.heaviside(paddle.to_tensor([float("nan")]), paddle.to_tensor([0.5])).isnan()

  hypot-squares-leave-range:
    ops: [hypot]
    where: values in ("ladder", "scattered", "extreme")
    findings: [inaccurate, non_finite]
    subjects: [out, grad_x, grad_y]
    ceiling: 2e15
    versions: ">=3.3"
    cause: >-
      It is sqrt(x**2 + y**2), whose squares overflow and underflow.
    repro: |
      import paddle
      assert paddle.hypot(paddle.to_tensor([3e20]), paddle.to_tensor([4e20])).isfinite()

  hypot-of-infinity:
    ops: [hypot]
    where: values.startswith(("inf_", "-inf_")) or values == "pairs"
    findings: [non_finite]
    subjects: [out]
    versions: ">=3.3"
    cause: >-
      It is sqrt(x**2 + y**2). That is NaN for an infinity beside a NaN, and the vectorised float32 sqrt is NaN for any
      infinity.
    repro: |
      import paddle
      assert paddle.hypot(paddle.full([32], float("inf")), paddle.ones([32])).isinf().all()

  hypot-root-gradient-nan-at-origin:
    ops: [hypot]
    where: grad and values in ("ties", "zeros", "all_zero")
    findings: [non_finite]
    subjects: [grad_x, grad_y, grad2_x, grad2_y, grad2_out]
    versions: ">=3.3"
    cause: >-
      At the origin the backward multiplies the infinite slope of sqrt by 0.
    repro: |
      import paddle
      x = paddle.zeros([1], requires_grad=True)
      assert paddle.grad(paddle.hypot(x, paddle.zeros([1])), x)[0].isfinite()

  lcm-product-overflows:
    ops: [lcm]
    dtypes: [int64, int32]
    where: values == "limits"
    findings: [inaccurate]
    ceiling: 2e19
    versions: ">=3.3"
    cause: >-
      It multiplies before it divides by the gcd, so it overflows although the result fits.
    repro: |
      import paddle
      x = paddle.to_tensor([65536], "int32")
      assert paddle.lcm(x, x).item() == 65536

  logaddexp-equal-infinities-nan:
    ops: [logaddexp]
    where: values in ("inf_row", "-inf_row", "pairs")
    findings: [non_finite]
    subjects: [out]
    versions: ">=3.3"
    cause: >-
      It subtracts its operands, which gives NaN for two infinities of one sign.
    repro: |
      import paddle
      x = paddle.to_tensor([-float("inf")])
      assert paddle.logaddexp(x, x).isinf()

  subtract-rounds-product:
    ops: [subtract]
    dtypes: [bfloat16]
    where: alpha != 1
    findings: [inaccurate]
    subjects: [out]
    ceiling: 260
    versions: ">=3.3"
    cause: >-
      alpha * y is a kernel of its own, and is rounded to 16 bits before the subtraction.
    repro: |
      import paddle
      x, y = paddle.to_tensor([3.0], "bfloat16"), paddle.to_tensor([1 + 2**-7], "bfloat16")
      assert paddle.subtract(x, y, alpha=3).astype("float32").item() == -3 * 2**-7

  allclose-to-infinity:
    ops: [allclose]
    where: values.startswith(("inf_", "-inf_"))
    findings: [inaccurate]
    ceiling: 1
    versions: ">=3.3"
    cause: >-
      An infinite y makes the tolerance infinite, and then everything is close to it.
    repro: |
      import paddle
      assert not paddle.allclose(paddle.to_tensor([1.0]), paddle.to_tensor([float("inf")]))

  equal-has-a-tolerance:
    ops: [equal, equal_all]
    dtypes: [float64, float32, bfloat16]
    where: size and (dtype == "float64" or values in ("subnormal", "ladder", "scattered"))
    findings: [inaccurate]
    ceiling: 1
    versions: ">=3.3"
    cause: >-
      Floats that differ by less than 1e-15 count as equal.
    repro: |
      import paddle
      assert not paddle.equal(paddle.to_tensor([1e-16]), paddle.zeros([1]))

  copy-to-cuts-the-graph:
    ops: [copy_to]
    where: grad
    findings: [no_gradient, inaccurate]
    subjects: [grad_x, grad2_out]
    ceiling: 1e16
    versions: ">=3.3"
    cause: >-
      With copy=True and no change of place or dtype, the result is a deep copy, through which no gradient flows.
    repro: |
      import paddle
      x = paddle.ones([1], requires_grad=True)
      x.to("cpu", copy=True).sum().backward()
      assert x.grad is not None

  logspace-refuses-no-steps:
    ops: [logspace]
    where: num == 0
    findings: [raised]
    error: should be larger than 0
    versions: ">=3.3"
    cause: >-
      The kernel rejects num = 0, where NumPy and torch give an empty tensor.
    repro: |
      import paddle
      assert paddle.logspace(0, 4, 0).shape == [0]

  meshgrid-frozen-input-crashes:
    ops: [meshgrid]
    where: grad and frozen
    findings: [crashed]
    error: SIGSEGV
    versions: ">=3.3"
    cause: >-
      The backward writes the gradient of an input that has none, through a null pointer.
    repro: |
      import paddle
      x = paddle.ones([3], requires_grad=True)
      sum(paddle.meshgrid(x, paddle.ones([2]))).sum().backward()

  meshgrid-one-input-no-backward:
    ops: [meshgrid]
    where: grad and len(tensors) == 1
    findings: [raised]
    error: should be larger than 1
    versions: ">=3.3"
    cause: >-
      The backward demands two inputs or more, although the forward takes one.
    repro: |
      import paddle
      paddle.meshgrid(paddle.ones([3], requires_grad=True))[0].sum().backward()

  vander-constant-stops-gradient:
    ops: [vander]
    where: grad and (M if n is None else n) < 2
    findings: [no_backward]
    versions: ">=3.3"
    cause: >-
      With fewer than two columns the result is never joined to x, so there is no gradient where it should be 0.
    repro: |
      import paddle
      assert not paddle.vander(paddle.ones([3], requires_grad=True), 1).stop_gradient

  increment-value-is-float32:
    ops: [increment]
    dtypes: [float64]
    where: value == 0.1
    findings: [inaccurate]
    ceiling: 2e8
    versions: ">=3.3"
    cause: >-
      The value passes through a float32 attribute.
    repro: |
      import paddle
      assert paddle.increment(paddle.zeros([1], "float64"), 0.1).item() == 0.1

  scale-in-16-bits:
    ops: [scale]
    dtypes: [float16, bfloat16]
    where: bias != 0 or scale == 0.1
    findings: [inaccurate, bias]
    subjects: [out]
    ceiling: 2000
    versions: ">=3.3"
    cause: >-
      The CPU kernel rounds the scale, the bias and the first of its two steps to 16 bits.
    repro: |
      import paddle
      assert paddle.scale(paddle.to_tensor([0.69921875], "bfloat16"), 1, -0.7).astype("float32").item() < 0  # -7.8e-4

  full-batch-size-like-empty-shape:
    ops: [full_batch_size_like]
    where: size == 0
    findings: [shape]
    versions: ">=3.3"
    cause: >-
      For an empty input with input_dim_idx = 0, the result takes the whole shape of the input.
    repro: |
      import paddle
      x = paddle.zeros([0, 5])
      assert paddle._C_ops.full_batch_size_like(x, [-1, 3], x.dtype, 1.0, 0, 0, x.place).shape == [0, 3]

  clip-missing-bound-is-finite:
    ops: [clip]
    where: None in (min, max) and (values == "pairs" or values.startswith(("inf_", "-inf_")))
    findings: [non_finite]
    subjects: [out]
    versions: ">=3.3"
    cause: >-
      A bound of None becomes the largest finite number, which an infinity is then clipped to.
    repro: |
      import paddle
      assert paddle.clip(paddle.to_tensor([float("inf")]), min=0).isinf()

  clip-missing-integer-bound:
    ops: [clip]
    dtypes: [int64, int32]
    where: max is None and values == "limits"
    findings: [inaccurate]
    ceiling: 6e11
    versions: ">=3.3"
    cause: >-
      A max of None becomes a number short of the largest integer, by 2**7 in int32 and 2**39 in int64.
    repro: |
      import paddle
      assert paddle.clip(paddle.to_tensor([2**31 - 1], "int32"), min=0).item() == 2**31 - 1

  meshgrid-unused-output-crashes:
    ops: [meshgrid]
    where: unused
    findings: [crashed]
    error: SIGSEGV
    versions: ">=3.3"
    cause: >-
      The backward reads the gradient of an output that was not used, and so has none.
    repro: |
      import paddle
      x, y = paddle.ones([3], requires_grad=True), paddle.ones([2], requires_grad=True)
      paddle.grad(paddle.meshgrid(x, y)[1], [x, y], allow_unused=True)

  gammainc-does-not-broadcast:
    ops: [gammainc, gammaincc]
    where: x.shape != y.shape
    findings: [inaccurate, non_finite, unwritten]
    ceiling: 1e308
    sometimes: true
    versions: ">=3.3"
    cause: >-
      The result gets the broadcast shape, but the kernel walks both operands as flat arrays of the size of x. It reads
      past the end of a smaller y, and leaves the rest of a larger result unwritten.
    repro: |
      import paddle
      x, y = paddle.ones([1]), paddle.ones([64])
      assert paddle.allclose(paddle.gammaincc(x, y), paddle.exp(-y))

  gammainc-zero-shape:
    ops: [gammainc, gammaincc]
    where: >-
      values in ("ties", "dyadic", "zeros", "all_zero", "signed_zeros", "pairs", "inf_body") or
      values.startswith(("nan_", "-inf_"))
    findings: [inaccurate, non_finite]
    subjects: [out]
    ceiling: 2e307
    versions: ">=3.3"
    cause: >-
      At x = 0 the kernel gives the value for y = 0, which is the opposite end from the limit.
    repro: |
      import paddle
      assert paddle.gammaincc(paddle.zeros([1]), paddle.ones([1])).item() == 0

  gammainc-is-one-minus-upper:
    ops: [gammainc]
    findings: [inaccurate]
    subjects: [out]
    ceiling: 1e15
    versions: ">=3.3"
    cause: >-
      It is 1 - gammaincc, so a small result loses its digits, and one under an epsilon is 0.
    repro: |
      import paddle
      assert paddle.gammainc(paddle.to_tensor([10.0]), paddle.to_tensor([0.5])).item() > 0  # 1.7e-10

  gammainc-gradient-overflows:
    ops: [gammainc, gammaincc]
    where: grad and values in ("x8", "x300", "offset", "dense", "wide_range", "extreme")
    findings: [non_finite]
    subjects: [grad_y]
    versions: ">=3.3"
    cause: >-
      The backward takes y ** (x - 1), exp(-y) and Gamma(x) apart, and they overflow once x is past 35 in float32 or 171
      in float64.
    repro: |
      import paddle
      y = paddle.to_tensor([50.0], stop_gradient=False)
      assert paddle.grad(paddle.gammaincc(y.detach(), y), y)[0].isfinite()  # -0.056

  gammainc-leading-factor-cancels:
    ops: [gammaincc]
    where: values in ("offset", "negative_offset", "x300", "outlier", "ascending", "descending", "dense")
    findings: [inaccurate]
    subjects: [out]
    ceiling: 80
    versions: ">=3.3"
    cause: >-
      The leading factor is exp(x * log(y) - y - lgamma(x)), whose large terms cancel where x is close to y.
    repro: |
      import paddle
      x = paddle.to_tensor([1000.0])
      assert abs(paddle.gammaincc(x, x).item() - 0.4957948) < 2e-5

  gammainc-leading-factor-range:
    ops: [gammainc, gammaincc]
    where: values in ("subnormal", "ladder", "scattered")
    findings: [inaccurate, non_finite]
    subjects: [out]
    ceiling: 1e38
    versions: ">=3.3"
    cause: >-
      The leading factor underflows for a subnormal x before it is divided by x, and its logarithm overflows for a huge
      x.
    repro: |
      import paddle
      assert abs(paddle.gammaincc(paddle.to_tensor([1e-45]), paddle.to_tensor([0.9])).item()) < 1e-3
