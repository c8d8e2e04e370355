# What JAX gets wrong on every device. Each repro asserts the right behaviour, and so fails today.
version: 1
issues:
  angle-scalar-dtype:
    ops: [angle]
    dtypes: [float32, float16, bfloat16]
    where: ndim == 0
    findings: [dtype]
    subjects: [out]
    versions: ">=0.10"
    cause: >-
      A real 0-d input is converted to the default float dtype.
    repro: |
      import jax.numpy as jnp
      assert jnp.angle(jnp.float16(1)).dtype == jnp.float16

  atan2-float16-gradient-range:
    ops: [atan2]
    dtypes: [float16]
    where: grad and (values != "normal" or grad == 2 or max(x.size, y.size) > 100)
    findings: [inaccurate, non_finite]
    subjects: [grad_x, grad_y, grad2_x, grad2_y, grad2_out]
    ceiling: 800
    versions: ">=0.10"
    cause: >-
      The derivative takes x * x + y * y in float16, which overflows for operands over 181 and underflows for small
      ones.
    repro: |
      import jax
      import jax.numpy as jnp
      assert jax.grad(jnp.arctan2)(jnp.float16(300), jnp.float16(300)) > 0  # 1 / 600

  attention-float32-softmax:
    ops: [attention]
    dtypes: [float64]
    findings: [inaccurate]
    ceiling: 1e15
    versions: ">=0.10"
    cause: >-
      The logits are cast to float32 for the softmax, whatever the inputs' type.
    repro: |
      import math
      import jax
      import jax.numpy as jnp
      jax.config.update("jax_enable_x64", True)
      x = jnp.array([0.0, 1.0]).reshape(1, 2, 1, 1)
      assert abs(jax.nn.dot_product_attention(x, x, x)[0, 1].item() - 1 / (1 + math.exp(-1))) < 1e-14

  attention-float32-softmax-range:
    ops: [attention]
    dtypes: [float64]
    where: values in ("ladder", "scattered", "dyadic", "ties", "zeros", "x8", "x300", "dense")
    findings: [inaccurate, non_finite]
    ceiling: 1e300
    sometimes: true
    versions: ">=0.10"
    cause: >-
      In that float32 softmax, a logit past 3e38 overflows and gives NaN, and a weight below 1e-38 is lost.
    repro: |
      import jax
      import jax.numpy as jnp
      jax.config.update("jax_enable_x64", True)
      x = jnp.full((1, 1, 1, 1), 1e20)
      assert jax.nn.dot_product_attention(x, x, x).item() == 1e20

  attention-fully-masked-rows:
    ops: [attention]
    where: not omitted and (MASK == 3 or MASK == 4 and is_causal)
    findings: [inaccurate]
    ceiling: 1e300
    versions: ">=0.10"
    cause: >-
      Masked logits become a large finite number, so a query that sees no key gives the mean of all the values.
    repro: |
      import jax
      import jax.numpy as jnp
      x = jnp.ones((1, 2, 1, 4))
      assert (jax.nn.dot_product_attention(x, x, x, mask=jnp.zeros((2, 2), bool)) == 0).all()

  attention-no-heads:
    ops: [attention]
    where: H == 0
    findings: [raised]
    error: ZeroDivisionError
    versions: ">=0.10"
    cause: >-
      The check of the head counts takes one modulo the other.
    repro: |
      import jax
      import jax.numpy as jnp
      x = jnp.ones((1, 3, 0, 8))
      jax.nn.dot_product_attention(x, x, x)

  bernoulli-16-bit-resolution:
    ops: [bernoulli]
    dtypes: [float16, bfloat16]
    findings: [distribution]
    sometimes: true
    versions: ">=0.10"
    cause: >-
      The uniform numbers have the probability's dtype, so every probability is rounded up to a multiple of 1/128 in
      bfloat16, or 1/1024 in float16.
    repro: |
      import jax
      import jax.numpy as jnp
      assert not jax.random.bernoulli(jax.random.key(0), jnp.full(10000, 1e-20, "bfloat16")).any()

  binary-float16-slope-overflows:
    ops: [gammainc, gammaincc, xlogy]
    dtypes: [float16]
    where: grad
    findings: [non_finite]
    subjects: [grad_y, grad2_y, grad2_out]
    sometimes: true
    versions: ">=0.10"
    cause: >-
      A factor of the gradient overflows float16 although the whole fits: gammainc's derivative, or in xlogy the
      upstream gradient over y, before x scales it.
    repro: |
      import jax
      import jax.numpy as jnp
      from jax.scipy.special import xlogy
      _, pull = jax.vjp(lambda y: xlogy(jnp.float16(0.001), y), jnp.float16(1e-5))
      assert jnp.isfinite(pull(jnp.float16(1))[0])  # 100

  clip-gradient-at-equal-scalar-bounds:
    ops: [clip]
    where: grad and min == max
    data: x == min
    findings: [inaccurate]
    subjects: [grad_x, grad2_out]
    ceiling: 1e10
    versions: ">=0.10"
    cause: >-
      The maximum and the minimum each pass on half of the gradient at a tie, although the result is constant.
    repro: |
      import jax
      import jax.numpy as jnp
      assert jax.grad(lambda x: jnp.clip(x, 0.5, 0.5))(0.5) == 0

  complex-no-16-bit-parts:
    ops: [complex]
    dtypes: [float16, bfloat16]
    findings: [unsupported]
    versions: ">=0.10"
    cause: >-
      lax.complex takes only float32 and float64.

  conv-float16-overflow-before-bias:
    ops: [conv1d, conv2d, conv2d_transpose, conv3d, conv3d_transpose]
    dtypes: [float16]
    where: values == "x300" and not omitted
    findings: [non_finite]
    subjects: [out]
    sometimes: true
    versions: ">=0.10"
    cause: >-
      JAX's convolutions take no bias, so their result is rounded to float16, and can overflow, before the bias brings
      it back into range.
    repro: |
      import jax
      import jax.numpy as jnp
      x, weight = jnp.array([[[6e4, 6e3]]], "float16"), jnp.ones((1, 1, 2), "float16")
      assert jnp.isfinite(jax.lax.conv(x, weight, [1], "VALID") - 6e3)

  cross-float16-products-overflow:
    ops: [cross]
    dtypes: [float16]
    where: values in ("x300", "offset", "negative_offset", "ladder", "scattered")
    findings: [non_finite]
    subjects: [out]
    versions: ">=0.10"
    cause: >-
      The products overflow float16, though their difference fits.
    repro: |
      import jax.numpy as jnp
      x = jnp.full(3, 300, "float16")
      assert not jnp.cross(x, x).any()

  cross-rounds-products:
    ops: [cross]
    dtypes: [float16, bfloat16]
    where: size > 0
    findings: [inaccurate]
    subjects: [out]
    ceiling: 10000
    versions: ">=0.10"
    cause: >-
      Products are rounded to 16 bits before one is subtracted from the other.
    repro: |
      import jax.numpy as jnp
      x, y = jnp.array([[0, 17, 16], [0, 18, 17]], "bfloat16")
      assert jnp.cross(x, y)[0] == 17 * 17 - 16 * 18

  cumprod-in-16-bits:
    ops: [cumprod]
    dtypes: [float16, bfloat16]
    where: length(x, axis) > 2
    findings: [inaccurate, bias, scale]
    subjects: [out, grad_x, grad2_x, grad2_out]
    ceiling: 400
    versions: ">=0.10"
    cause: >-
      Each partial product is rounded to 16 bits before the next factor.
    repro: |
      import jax.numpy as jnp
      x = jnp.full(1000, 1 + 2**-7, "bfloat16")
      assert abs(float(jnp.cumprod(x)[-1]) / (1 + 2**-7) ** 1000 - 1) < 2**-7

  cumsum-float16-overflow:
    ops: [cumsum]
    dtypes: [float16]
    where: values in ("ladder", "scattered", "extreme", "offset", "negative_offset")
    findings: [non_finite]
    subjects: [out]
    versions: ">=0.10"
    cause: >-
      Partial sums are kept in float16, so one that overflows spoils those after it.
    repro: |
      import jax.numpy as jnp
      assert jnp.isfinite(jnp.cumsum(jnp.array([6e4, 6e4, -6e4], "float16"))[-1])

  cumsum-in-16-bits:
    ops: [cumsum]
    dtypes: [float16, bfloat16]
    where: length(x, axis) > 2
    findings: [inaccurate, bias]
    subjects: [out, grad_x, grad2_out]
    ceiling: 12000
    versions: ">=0.10"
    cause: >-
      Each partial sum is rounded to 16 bits before the next term is added.
    repro: |
      import jax.numpy as jnp
      assert jnp.cumsum(jnp.array([256, 1, 1], "bfloat16"))[-1] == 258

  det-closed-form-cancels:
    ops: [det]
    where: N == 3 and values in ("offset", "negative_offset", "constant")
    findings: [inaccurate]
    subjects: [out, grad_x]
    ceiling: 3e5
    versions: ">=0.10,<0.11.1"
    cause: >-
      Size 3 is a sum of six triple products, which cancel where the entries are close to each other. An elimination
      would subtract the entries first.
    repro: |
      import jax.numpy as jnp
      assert abs(jnp.linalg.det(1000 + jnp.eye(3, dtype="float32")) - 3001) < 1

  det-float16-closed-form:
    ops: [det]
    dtypes: [float16]
    where: N in (2, 3)
    findings: [inaccurate]
    subjects: [out]
    ceiling: 1000
    versions: ">=0.10"
    cause: >-
      Sizes 2 and 3 are written out in float16, as a closed form or from 0.11.1 as an elimination. Each product is
      rounded before they cancel.
    repro: |
      import jax.numpy as jnp
      assert jnp.linalg.det(jnp.array([[47, 46], [48, 47]], "float16")) == 1

  det-float16-products-overflow:
    ops: [det]
    dtypes: [float16]
    where: N == 3 and values in ("offset", "negative_offset")
    findings: [non_finite]
    subjects: [out]
    versions: ">=0.10,<0.11.1"
    cause: >-
      The closed form's triple products overflow float16 for entries over 40, though their sum fits.
    repro: |
      import jax.numpy as jnp
      assert jnp.isfinite(jnp.linalg.det(50 + jnp.eye(3, dtype="float16")))  # 151

  det-gradient-of-empty-matrix:
    ops: [det]
    where: grad and N == 0
    findings: [raised]
    error: out of bounds
    sometimes: true
    versions: ">=0.10"
    cause: >-
      The derivative takes the last pivot, and an empty matrix has none.
    repro: |
      import jax
      import jax.numpy as jnp
      jax.grad(jnp.linalg.det)(jnp.ones((0, 0)))

  det-no-float16-kernel:
    ops: [det]
    dtypes: [float16]
    where: N not in (2, 3) or grad
    findings: [unsupported]
    versions: ">=0.10"
    cause: >-
      Only sizes 2 and 3 are written out, and the LU factorisation takes no float16. From 0.11.1, the derivative
      factorises at those sizes too.

  det-second-derivative-singular:
    ops: [det]
    where: grad == 2 and values in ("ties", "zeros")
    findings: [non_finite]
    sometimes: true
    versions: ">=0.10"
    cause: >-
      The second derivative differentiates an elimination, and so divides by its pivots. At a singular matrix one is 0.
    repro: |
      import jax
      import jax.numpy as jnp
      assert jnp.isfinite(jax.hessian(jnp.linalg.det)(jnp.diag(jnp.array([1.0, 1, 1, 0])))).all()

  digamma-at-zero:
    ops: [digamma]
    where: values in ("ties", "zeros", "all_zero", "dyadic", "pairs", "signed_zeros", "subnormal", "small", "extreme")
    findings: [non_finite]
    subjects: [out]
    sometimes: true
    versions: ">=0.10"
    cause: >-
      The sign of a zero picks a side of the pole, but JAX 0.10 gives NaN for both, and 0.11 gives -inf.
    repro: |
      import jax
      import jax.numpy as jnp
      assert jax.scipy.special.digamma(-0.0) == jnp.inf

  digamma-gradient-negative:
    ops: [digamma]
    where: grad
    data: (x < -6).any()
    findings: [inaccurate, non_finite]
    subjects: [grad_x, grad2_x, grad2_out]
    ceiling: 1e60
    versions: ">=0.10"
    cause: >-
      polygamma sums a fixed number of terms before its asymptotic series, which diverges for x below about -8.
    repro: |
      import jax
      assert abs(jax.grad(jax.scipy.special.digamma)(-9.5) - 9.7697) < 0.01

  digamma-lanczos-error:
    ops: [digamma]
    dtypes: [float32]
    data: abs(x) < 3
    findings: [inaccurate]
    subjects: [out]
    ceiling: 3
    versions: ">=0.10"
    sometimes: true
    cause: >-
      The terms of XLA's Lanczos approximation cancel near the root at 1.46, and leave an error of some 10 epsilons.
    repro: |
      import jax
      import numpy as np
      from scipy import special
      x = np.linspace(1, 2.2, 40000, dtype="float32")
      assert abs(np.asarray(jax.scipy.special.digamma(x)) - special.digamma(x.astype(float))).max() < 6e-7

  divide-float16-gradient-range:
    ops: [divide]
    dtypes: [float16]
    where: grad
    findings: [inaccurate, non_finite]
    subjects: [grad_y, grad2_x, grad2_y, grad2_out]
    ceiling: 400
    versions: ">=0.10"
    cause: >-
      The derivative takes 1 / (y * y) in float16, which overflows for y under 0.004 and vanishes for y over 256.
    repro: |
      import jax
      import jax.numpy as jnp
      assert jax.grad(jnp.divide, 1)(jnp.float16(300), jnp.float16(300)) < 0  # -1 / 300

  einsum-sums-in-16-bits:
    ops: [einsum]
    dtypes: [float16, bfloat16]
    where: equation in ("bmk->kb", "kk", "mk,kn->n", "mk,kn,nb->mb")
    findings: [inaccurate, bias]
    subjects: [out]
    ceiling: 300
    sometimes: true
    versions: ">=0.10"
    cause: >-
      An index that only one operand has is summed in the storage type, where jnp.sum would use float32. Intermediate
      results are stored in it too.
    repro: |
      import jax.numpy as jnp
      assert jnp.einsum("mk->k", jnp.array([[256.0], [1.0], [1.0]], "bfloat16")).item() == 258

  embedding-gradient-sums-in-16-bits:
    ops: [embedding]
    dtypes: [float16, bfloat16]
    where: grad and index.size > 4 * V
    findings: [inaccurate]
    subjects: [grad_weight, grad2_weight]
    ceiling: 600
    versions: ">=0.10"
    cause: >-
      The backward is a scatter, which adds each row into a 16-bit gradient.
    repro: |
      import jax
      import jax.numpy as jnp
      assert jax.grad(lambda weight: weight[jnp.zeros(1000, int)].sum())(jnp.ones((1, 1), "bfloat16"))[0, 0] == 1000

  expm1-complex-early-overflow:
    ops: [expm1_complex]
    data: x.real > (709 if dtype == "complex128" else 88)
    findings: [non_finite]
    subjects: [out]
    sometimes: true
    versions: ">=0.10"
    cause: >-
      exp of the real part overflows before the cosine or sine scales it down.
    repro: |
      import jax.numpy as jnp
      assert jnp.isfinite(jnp.expm1(jnp.complex64(89.5 + 0.3j)).imag)  # 2.2e38

  expm1-gradient-tail:
    ops: [expm1]
    where: grad
    data: x < -0.5
    findings: [inaccurate]
    subjects: [grad_x, grad2_x, grad2_out]
    ceiling: 2e14
    versions: ">=0.10"
    cause: >-
      The derivative adds 1 to the rounded result, which cancels for a negative x.
    repro: |
      import jax
      import jax.numpy as jnp
      assert jax.grad(jnp.expm1)(jnp.float32(-20)) > 0  # 2.1e-9

  float16-backward-sums-overflow:
    ops: [cumprod, layer_norm]
    dtypes: [float16]
    where: grad and values == "positive" and x.size > 60000
    findings: [non_finite]
    subjects: [grad_x]
    sometimes: true
    versions: ">=0.10"
    cause: >-
      The backward's sums along the row are stored in float16, and overflow before a small factor scales them down.
    repro: |
      import jax
      import jax.numpy as jnp
      x = (jnp.arange(70000) % 2).astype("float16")
      assert jnp.isfinite(jax.grad(lambda x: jax.nn.standardize(x, algorithm="stable").sum())(x)).all()

  float16-sum-of-exponentials-overflows:
    ops: [log_softmax, logsumexp]
    dtypes: [float16]
    where: length(x, axis) > 65504
    findings: [non_finite]
    subjects: [out]
    versions: ">=0.10"
    cause: >-
      The sum of exponentials is rounded to float16, and overflows past 65,504.
    repro: |
      import jax
      import jax.numpy as jnp
      assert jnp.isfinite(jax.nn.log_softmax(jnp.zeros(70000, "float16"))).all()

  floor-divide-rounds-each-step:
    ops: [floor_divide]
    dtypes: [float16, bfloat16]
    findings: [inaccurate]
    subjects: [out]
    ceiling: 4
    sometimes: true
    versions: ">=0.10"
    cause: >-
      x - rem(x, y) and its quotient by y are each rounded to 16 bits, so a large result can be off by a whole number or
      more.
    repro: |
      import jax.numpy as jnp
      assert jnp.bfloat16(2.03125) // jnp.bfloat16(-0.0286865234375) == -71

  fmod-derivative-rounded-quotient:
    ops: [fmod]
    dtypes: [float16, bfloat16]
    where: grad
    findings: [inaccurate, non_finite]
    subjects: [grad_y, grad2_out]
    ceiling: 150
    sometimes: true
    versions: ">=0.10"
    cause: >-
      The derivative takes the whole part of x / y after rounding it to 16 bits, so it can be off by one, or overflow.
    repro: |
      import jax
      import jax.numpy as jnp
      assert jax.grad(jnp.fmod, 1)(jnp.float16(3.002), jnp.float16(1.001)) == -2

  gammainc-16-bit-derivative-cancels:
    ops: [gammainc, gammaincc]
    dtypes: [float16, bfloat16]
    where: grad and values in ("offset", "x300")
    findings: [inaccurate]
    subjects: [grad_y, grad2_y, grad2_out]
    ceiling: 4e4
    versions: ">=0.10"
    cause: >-
      The derivative is exp((x - 1) * log(y) - y - lgamma(x)), with each of those terms rounded to 16 bits. Near x = y =
      1000 no digit is left.
    repro: |
      import jax
      import jax.numpy as jnp
      from jax.scipy.special import gammainc
      assert abs(jax.grad(gammainc, 1)(jnp.bfloat16(1000), jnp.bfloat16(1000)) - 0.0126) < 1e-3

  gammainc-16-bit-derivative-rounds:
    ops: [gammainc, gammaincc]
    dtypes: [float16, bfloat16]
    where: grad and values not in ("offset", "x300")
    findings: [inaccurate]
    subjects: [grad_y, grad2_y, grad2_out]
    ceiling: 8
    sometimes: true
    versions: ">=0.10"
    cause: >-
      The derivative is exp((x - 1) * log(y) - y - lgamma(x)), with each of those terms rounded to 16 bits.
    repro: |
      import jax
      import jax.numpy as jnp
      from jax.scipy.special import gammainc
      assert abs(jax.grad(gammainc, 1)(jnp.bfloat16(20), jnp.bfloat16(19)) / 0.0911231 - 1) < 0.02

  gammainc-factor-cancels:
    ops: [gammainc, gammaincc]
    where: >-
      values in ("x8", "x300", "offset", "negative_offset", "outlier", "ascending", "descending", "dense", "wide_range",
      "ladder", "scattered")
    findings: [inaccurate]
    subjects: [out, grad_y, grad2_y, grad2_out]
    ceiling: 170
    sometimes: true
    versions: ">=0.10"
    cause: >-
      The leading factor is exp(x * log(y) - y - lgamma(x)), whose large terms cancel where x is close to y.
    repro: |
      import jax
      import jax.numpy as jnp
      from jax.scipy.special import gammainc
      assert abs(gammainc(jnp.float32(1000), jnp.float32(1000)) - 0.5042052) < 2e-5

  gammainc-factor-range:
    ops: [gammainc, gammaincc]
    dtypes: [float64, float32, bfloat16]
    where: values in ("subnormal", "ladder", "scattered")
    findings: [inaccurate, non_finite]
    subjects: [out]
    ceiling: 4e15
    sometimes: true
    versions: ">=0.10"
    cause: >-
      The leading factor underflows for a tiny x before it is divided by x, and its logarithm overflows for a huge x.
    repro: |
      import jax
      import jax.numpy as jnp
      from jax.scipy.special import gammainc
      assert gammainc(jnp.float32(1.2e-38), jnp.float32(0.9)) > 0.99

  gammainc-series-never-ends:
    ops: [gammainc, gammaincc]
    dtypes: [float64, float32, bfloat16]
    where: values == "ladder"
    findings: [timeout]
    sometimes: true
    versions: ">=0.10"
    cause: >-
      The series has no limit on its terms, and they do not shrink where x = y is so large that adding 1 leaves it the
      same, as in gammainc(1e20, 1e20).
    repro: |
      import jax
      import jax.numpy as jnp
      from threading import Thread
      from jax.scipy.special import gammainc
      jax.config.update("jax_enable_x64", True)
      gammainc(1.0, 1.0).block_until_ready()
      call = Thread(target=lambda: gammainc(1e20, 1e20).block_until_ready(), daemon=True)
      call.start()
      call.join(2)
      assert not call.is_alive()

  gammainc-infinite-shape:
    ops: [gammainc, gammaincc]
    where: values == "pairs" or values.startswith("inf_")
    findings: [non_finite]
    subjects: [out]
    sometimes: true
    versions: ">=0.10,<0.11"
    cause: >-
      An infinite x gets no branch of its own. It gives NaN for a finite y, and a number for an infinite one.
    repro: |
      from jax.scipy.special import gammainc
      assert gammainc(float("inf"), 1.0) == 0

  gammainc-factor-lost:
    ops: [gammainc, gammaincc]
    dtypes: [float32]
    where: values == "ladder"
    findings: [inaccurate]
    subjects: [out]
    ceiling: 1e24
    sometimes: true
    versions: ">=0.10"
    cause: >-
      Near x = y = 1e11 the terms of the leading factor's exponent are rounded by more than the exponent itself.
    repro: |
      from jax.scipy.special import gammaincc
      assert gammaincc(265904320000.0, 266009580000.0) < 1e-30

  gammainc-zero-shape-nan:
    ops: [gammainc]
    where: >-
      values in ("ties", "dyadic", "zeros", "all_zero", "signed_zeros", "pairs", "inf_body", "subnormal", "extreme") or
      values.startswith(("nan_", "-inf_"))
    findings: [non_finite]
    subjects: [out]
    sometimes: true
    versions: ">=0.10"
    cause: >-
      At x = 0 and y under 1 the series divides 0 by 0, although larger y give the limit, 1.
    repro: |
      import jax
      import jax.numpy as jnp
      from jax.scipy.special import gammainc
      assert gammainc(0.0, 0.5) == 1

  gcd-least-integer-never-ends:
    ops: [gcd, lcm]
    dtypes: [int64, int32, int8]
    where: LEAST
    findings: [timeout]
    versions: ">=0.10"
    cause: >-
      The least integer's absolute value stays negative. Euclid's loop puts the larger of its pair first, so a negative
      one stays second, where the loop waits for a 0.
    repro: |
      import signal
      import jax.numpy as jnp
      signal.alarm(5)
      jnp.gcd(jnp.int8(-128), jnp.int8(3)).block_until_ready()

  gelu-tanh-gradient-nan:
    ops: [gelu]
    dtypes: [float64, float32, bfloat16]
    where: grad and approximate == "tanh" and values == "extreme"
    findings: [non_finite]
    subjects: [grad_x]
    versions: ">=0.10"
    cause: >-
      3 * x * x overflows in the slope of the tanh's argument, which is then multiplied by the tanh's own slope of 0.
    repro: |
      import jax
      import jax.numpy as jnp
      assert jax.grad(jax.nn.gelu)(jnp.float32(1e20)) == 1

  gelu-16-bit-steps:
    ops: [gelu]
    dtypes: [float16, bfloat16]
    findings: [inaccurate, bias, scale]
    subjects: [out, grad_x, grad2_x, grad2_out]
    ceiling: 700
    versions: ">=0.10"
    cause: >-
      jax.nn.gelu is a formula in the 16-bit type, with a rounding after each step. 1 + tanh then cancels for a
      negative x.
    repro: |
      import jax
      import jax.numpy as jnp
      assert abs(float(jax.nn.gelu(jnp.float16(-3.58))) + 0.000447) < 1e-5

  gelu-float16-gradient-overflows:
    ops: [gelu]
    dtypes: [float16]
    where: grad and values in ("x300", "offset", "negative_offset", "dense", "wide_range", "extreme")
    findings: [non_finite]
    subjects: [grad_x, grad2_x, grad2_out]
    versions: ">=0.10"
    cause: >-
      A power of x overflows float16, and is then multiplied by 0.
    repro: |
      import jax
      import jax.numpy as jnp
      assert jax.grad(jax.nn.gelu)(jnp.float16(300)) == 1

  histogram-16-bit-steps:
    ops: [histogram]
    dtypes: [float16, bfloat16]
    where: size > 0
    findings: [inaccurate, non_finite, bias, scale]
    ceiling: 1e45
    sometimes: true
    versions: ">=0.10"
    cause: >-
      The edges and the counts are both kept in 16 bits, so values land in other bins and counts stall.
    repro: |
      import jax.numpy as jnp
      assert jnp.histogram(jnp.zeros(1000, "bfloat16"), 1)[0][0] == 1000

  histogram-density-from-rounded-edges:
    ops: [histogram]
    dtypes: [float64, float32]
    where: density and bins >= 100
    findings: [inaccurate]
    ceiling: 4
    sometimes: true
    versions: ">=0.10"
    cause: >-
      Each count is divided by the difference of two rounded edges, which loses as many ulp as there are bins.
    repro: |
      import jax.numpy as jnp
      assert abs(jnp.histogram(jnp.array([1.99], "float32"), 1000, (0, 2), density=True)[0].max() - 500) < 0.002

  hypot-float16-derivative-range:
    ops: [hypot]
    dtypes: [float16]
    where: grad
    findings: [inaccurate, non_finite]
    subjects: [grad_x, grad_y, grad2_x, grad2_y, grad2_out]
    ceiling: 400
    versions: ">=0.10"
    cause: >-
      The derivative of its quotient takes 1 / (x * x) in float16, which overflows under 0.004 and vanishes over 256.
    repro: |
      import jax
      import jax.numpy as jnp
      assert jax.grad(jnp.hypot)(jnp.float16(400), jnp.float16(300)) < 0.9  # 0.8

  hypot-second-derivative-at-ties:
    ops: [hypot]
    where: grad == 2 and (values == "ties" or dtype in ("float16", "bfloat16"))
    findings: [inaccurate]
    subjects: [grad2_x, grad2_y]
    ceiling: 1e6
    versions: ">=0.10"
    cause: >-
      It is differentiated through a maximum and a minimum, whose shared slopes at |x| = |y| make the second derivative
      0.
    repro: |
      import jax
      import jax.numpy as jnp
      assert jax.grad(jax.grad(jnp.hypot))(1.0, 1.0) > 0.3  # 0.354

  i0-i1-derivatives-cancel-near-zero:
    ops: [i0, i1]
    where: grad
    data: abs(x) < 1
    findings: [inaccurate]
    subjects: [grad_x, grad2_x, grad2_out]
    ceiling: 2e15
    sometimes: true
    versions: ">=0.10"
    cause: >-
      Autodiff goes through exp(|x|) times the scaled function, and the product rule's terms cancel for a small x. From
      0.11.2 a series takes over below the root of epsilon, which is not enough for i1's second derivative.
    repro: |
      import jax
      import jax.numpy as jnp
      assert abs(jax.grad(jax.grad(jax.scipy.special.i1))(jnp.float32(4e-4)) / 1.5e-4 - 1) < 0.01

  i0-i1-early-overflow:
    ops: [i0, i1]
    where: values in ("x300", "dense", "wide_range", "extreme", "ladder", "scattered") or dtype == "float16" and values
      in ("x8", "ascending", "descending", "dyadic")
    findings: [non_finite]
    subjects: [out, grad_x, grad2_x, grad2_out]
    versions: ">=0.10"
    cause: >-
      exp(|x|) overflows before the scaled Bessel function brings it down.
    repro: |
      import jax.numpy as jnp
      assert jnp.isfinite(jnp.i0(jnp.float32(90)))  # 5.1e37

  index-add-sums-in-16-bits:
    ops: [index_add]
    dtypes: [float16, bfloat16]
    where: N > 1
    findings: [inaccurate]
    subjects: [out]
    ceiling: 8000
    versions: ">=0.10"
    cause: >-
      A scatter adds each repeat of an index into the 16-bit result, with a rounding every time.
    repro: |
      import jax.numpy as jnp
      assert jnp.zeros(1, "bfloat16").at[jnp.zeros(1000, int)].add(1)[0] == 1000

  index-select-gradient-sums-in-16-bits:
    ops: [index_select]
    dtypes: [float16, bfloat16]
    where: grad and N > 4 * length(x, axis)
    findings: [inaccurate]
    subjects: [grad_x, grad2_x]
    ceiling: 600
    versions: ">=0.10"
    cause: >-
      The backward is a scatter, which adds each repeat of an index into a 16-bit gradient.
    repro: |
      import jax
      import jax.numpy as jnp
      assert jax.grad(lambda x: jnp.take(x, jnp.zeros(1000, int)).sum())(jnp.ones(1, "bfloat16"))[0] == 1000

  kthvalue-least-integer:
    ops: [kthvalue]
    dtypes: [int64]
    where: values == "limits"
    findings: [inaccurate]
    ceiling: 2e19   # the whole range of int64
    versions: ">=0.10"
    cause: >-
      partition finds the smallest elements as the largest of -x, and the least integer is its own negative.
    repro: |
      import jax.numpy as jnp
      assert jnp.partition(jnp.array([-(2**31), 1, 2], "int32"), 0)[0] == -(2**31)

  layer-norm-16-bit-mean:
    ops: [layer_norm]
    dtypes: [float16, bfloat16]
    where: values in ("positive", "negative", "offset", "negative_offset") or N < 4
    findings: [inaccurate, bias]
    subjects: [out, grad_x, grad_weight]
    ceiling: 25
    versions: ">=0.10"
    cause: >-
      The mean is rounded to 16 bits before it is subtracted, which shifts the whole row.
    repro: |
      import jax
      import jax.numpy as jnp
      assert jax.nn.standardize(jnp.array([256, 258], "bfloat16"), algorithm="stable")[0] == -1

  layer-norm-float16-gradient-small-variance:
    ops: [layer_norm]
    dtypes: [float16]
    where: grad and (values in ("small", "zeros", "all_zero", "constant", "ties", "offset") or N < 3)
    findings: [non_finite]
    subjects: [grad_x, grad2_x, grad2_weight, grad2_out]
    versions: ">=0.10"
    cause: >-
      The derivative of rsqrt takes rsqrt(v) / v in float16, which overflows for a variance v under 6e-4.
    repro: |
      import jax
      import jax.numpy as jnp
      first = jax.grad(lambda x: jax.nn.standardize(x, algorithm="stable")[0])
      assert jnp.isfinite(first(jnp.zeros(3, "float16"))).all()

  layer-norm-float16-range:
    ops: [layer_norm]
    dtypes: [float16]
    where: values in ("x300", "ladder", "scattered", "outlier")
    findings: [inaccurate, non_finite]
    ceiling: 800
    versions: ">=0.10"
    cause: >-
      standardize squares each deviation in float16, which overflows past 256.
    repro: |
      import jax
      import jax.numpy as jnp
      assert jax.nn.standardize(jnp.array([-300, 300], "float16"), algorithm="stable")[1] == 1

  lgamma-float16-gradient-overflows:
    ops: [lgamma]
    dtypes: [float16]
    where: grad == 2 or grad and values in ("small", "wide_range", "extreme")
    findings: [non_finite]
    subjects: [grad_x, grad2_x]
    versions: ">=0.10"
    cause: >-
      digamma, or its derivative, is rounded to float16, where it overflows although its product with the upstream
      gradient fits.
    repro: |
      import jax
      import jax.numpy as jnp
      assert jnp.isfinite(jax.grad(lambda x: 0.25 * jax.lax.lgamma(x))(jnp.float16(1e-5)))  # -25,000

  lgamma-lanczos-error:
    ops: [lgamma]
    dtypes: [float64, float32]
    findings: [inaccurate]
    subjects: [out]
    ceiling: 25
    versions: ">=0.10"
    cause: >-
      The terms of XLA's Lanczos approximation cancel where the result is small, and leave an error of some 20
      epsilons.
    repro: |
      import math
      import jax
      import numpy as np
      x = np.linspace(1, 2, 4000, dtype="float32")
      assert abs(np.asarray(jax.lax.lgamma(x)) - [math.lgamma(each) for each in x]).max() < 1e-6

  lgamma-second-derivative-negative:
    ops: [lgamma]
    checks: [double_gradient]
    data: x < -6
    findings: [inaccurate, non_finite]
    subjects: [grad2_x]
    ceiling: 1e60
    versions: ">=0.10"
    cause: >-
      polygamma sums a fixed number of terms before its asymptotic series, which diverges for x below about -8.
    repro: |
      import jax
      import jax.numpy as jnp
      assert abs(jax.grad(jax.grad(jax.lax.lgamma))(jnp.float32(-9.5)) - 9.7697) < 0.01

  log-sigmoid-16-bit-steps:
    ops: [log_sigmoid]
    dtypes: [float16, bfloat16]
    findings: [inaccurate, bias]
    subjects: [out, grad2_x]
    ceiling: 8
    versions: ">=0.10"
    cause: >-
      It is composed of exp, log1p and a sum, with a rounding to 16 bits after each.
    repro: |
      import jax
      import jax.numpy as jnp
      jax.config.update("jax_enable_x64", True)
      x = jnp.linspace(0, 4, 2000, dtype="float16")
      exact = jax.nn.log_sigmoid(x.astype("float64"))
      assert (abs(jax.nn.log_sigmoid(x) - exact) <= abs(jnp.spacing(exact.astype("float16")))).all()

  log-softmax-16-bit-steps:
    ops: [log_softmax]
    dtypes: [float16, bfloat16]
    findings: [inaccurate, bias, scale]
    subjects: [out, grad_x, grad2_x, grad2_out]
    ceiling: 1000
    versions: ">=0.10"
    cause: >-
      The sum of exponentials and its logarithm are each rounded to 16 bits.
    repro: |
      import jax
      import jax.numpy as jnp
      assert jax.nn.log_softmax(jnp.array([8, 0], "float16"))[0] < 0  # -0.000335

  logaddexp-derivative-from-rounded-result:
    ops: [logaddexp]
    dtypes: [float32, float16, bfloat16]
    where: grad and values in ("x8", "x300", "offset", "dense", "wide_range")
    findings: [inaccurate]
    subjects: [grad_x, grad_y, grad2_x, grad2_y, grad2_out]
    ceiling: 60
    versions: ">=0.10"
    cause: >-
      The derivative is exp(x - result), which magnifies the rounding of a large result.
    repro: |
      import jax
      import jax.numpy as jnp
      assert jax.grad(jnp.logaddexp)(jnp.bfloat16(300), jnp.bfloat16(300)) == 0.5

  logcumsumexp-16-bit-accumulation:
    ops: [logcumsumexp]
    dtypes: [float16, bfloat16]
    where: length(x, axis) > 1
    findings: [inaccurate, bias, scale]
    ceiling: 5000
    sometimes: true
    versions: ">=0.10"
    cause: >-
      Each partial logarithm is rounded to 16 bits, forward and in the backward that is derived from it.
    repro: |
      import jax
      import jax.numpy as jnp
      x = jnp.array([300, 300], "bfloat16")
      assert jax.grad(lambda x: jax.lax.cumlogsumexp(x).sum())(x).tolist() == [1.5, 0.5]

  logcumsumexp-gradient-nan-under-masks:
    ops: [logcumsumexp]
    where: grad
    data: has_inf
    findings: [non_finite]
    subjects: [grad_x]
    versions: ">=0.10"
    sometimes: true
    cause: >-
      The scan combines neighbours by logaddexp, whose derivative for two -inf subtracts -inf from itself.
    repro: |
      import jax.numpy as jnp
      import jax
      assert not jnp.isnan(jax.grad(lambda x: jax.lax.cumlogsumexp(x).sum())(jnp.array([0, 0, -jnp.inf, -jnp.inf]))).any()

  logspace-16-bit-exponents:
    ops: [logspace]
    dtypes: [float16, bfloat16]
    where: num > 1 or start == 0.1
    findings: [inaccurate, non_finite, bias, scale]
    ceiling: 4e7
    versions: ">=0.10"
    cause: >-
      The base and the exponents are worked out in 16 bits. In float16 a count past 65,504 is infinite.
    repro: |
      import jax.numpy as jnp
      assert jnp.isfinite(jnp.logspace(0, 4, 65539, dtype=jnp.float16)).all()

  logsumexp-16-bit-steps:
    ops: [logsumexp]
    dtypes: [float16, bfloat16]
    where: length(x, axis) > 1
    findings: [inaccurate, bias]
    subjects: [out]
    ceiling: 8000
    versions: ">=0.10"
    cause: >-
      It is composed of subtract, exp, sum, log and add, with a rounding to 16 bits after each.
    repro: |
      import jax
      import jax.numpy as jnp
      jax.config.update("jax_enable_x64", True)
      x = jnp.array([-0.703125, -0.68359375], "bfloat16")
      assert abs(jax.nn.logsumexp(x) - jax.nn.logsumexp(x.astype("float64"))) < 1e-5

  masked-scatter-empty-value:
    ops: [masked_scatter]
    where: value.ndim == 1
    findings: [raised]
    error: Cannot place values from an empty array
    sometimes: true
    versions: ">=0.10"
    cause: >-
      place refuses an empty array of values even where the mask asks for none, which NumPy's takes.
    repro: |
      import jax.numpy as jnp
      jnp.place(jnp.ones(2), jnp.zeros(2, bool), jnp.ones(0), inplace=False)

  matmul-broadcast-gradient-in-16-bits:
    ops: [matmul]
    dtypes: [float16, bfloat16]
    where: grad and x.shape[:-2] != y.shape[:-2]
    findings: [inaccurate]
    subjects: [grad_x, grad_y, grad2_x, grad2_y]
    ceiling: 100
    sometimes: true
    versions: ">=0.11.2"
    cause: >-
      The gradient of a broadcast operand is one product that contracts the batch too. On the CPU, XLA can run it with a
      bfloat16 accumulator.
    repro: |
      import jax
      import jax.numpy as jnp
      x, y = jnp.ones((2, 27, 5, 3), "bfloat16"), jnp.ones((2, 1, 3, 4), "bfloat16")
      upstream = jnp.ones((2, 27, 5, 4), "bfloat16").at[0, 0, 0, 0].set(256)
      pull_back = jax.jit(lambda x, upstream: jax.vjp(lambda y: x @ y, y)[1](upstream)[0])
      assert pull_back(x, upstream)[0, 0, 0, 0] == 390

  median-float16-midpoint-overflows:
    ops: [median, nanmedian]
    dtypes: [float16]
    where: values in ("ladder", "scattered")
    findings: [non_finite]
    subjects: [out]
    sometimes: true
    versions: ">=0.10"
    cause: >-
      The middle two are added in float16 before they are halved, even where they are the same element.
    repro: |
      import jax.numpy as jnp
      assert jnp.median(jnp.array([40000], "float16")) == 40000

  median-integers-rounded-first:
    ops: [median]
    dtypes: [int32]
    where: values == "limits"
    findings: [inaccurate]
    subjects: [out]
    ceiling: 4e6
    sometimes: true
    versions: ">=0.10"
    cause: >-
      The integers are rounded to float32 before the middle two are added, so large ones of opposite signs lose their
      sum.
    repro: |
      import jax.numpy as jnp
      assert jnp.median(jnp.array([-(2**31), 2**31 - 1], "int32")) == -0.5

  median-of-nothing-raises:
    ops: [median, nanmedian]
    where: length(x, axis) == 0
    findings: [raised]
    sometimes: true
    versions: ">=0.10"
    cause: >-
      It gathers the middle element from an empty axis, or in 0.11.2 refuses that axis outright. NumPy gives NaN.
    repro: |
      import jax.numpy as jnp
      assert jnp.isnan(jnp.median(jnp.zeros(0)))

  multinomial-16-bit-noise:
    ops: [multinomial]
    dtypes: [float16, bfloat16]
    where: K > (128 if dtype == "bfloat16" else 1024) and num_samples > 1000
    findings: [distribution]
    versions: ">=0.10"
    cause: >-
      The Gumbel noise is made from uniform numbers in the logits' dtype, of which bfloat16 has 128 and float16 1,024.
      Among that many classes the largest is often tied, and argmax takes the first.
    repro: |
      import jax
      import jax.numpy as jnp
      drawn = jax.random.categorical(jax.random.key(0), jnp.zeros(1000, "bfloat16"), shape=(10000,))
      assert abs(drawn.mean() - 499.5) < 20

  nanmean-16-bit-sum:
    ops: [nanmean]
    dtypes: [float16, bfloat16]
    where: length(x, axis) > 2
    findings: [inaccurate, bias, scale]
    ceiling: 20000
    sometimes: true
    versions: ">=0.10"
    cause: >-
      Unlike mean, it keeps the sum and the count in the 16-bit type.
    repro: |
      import jax.numpy as jnp
      assert jnp.nanmean(jnp.array([2048, 1, 1, -2048], "float16")) == 0.5

  nanmean-float16-sum-overflows:
    ops: [nanmean]
    dtypes: [float16]
    where: values in ("offset", "negative_offset", "ladder", "scattered", "dense", "x300") or length(x, axis) > 65504
    findings: [non_finite]
    subjects: [out]
    sometimes: true
    versions: ">=0.10"
    cause: >-
      The sum is stored in float16 before it is divided, and overflows past 65,504.
    repro: |
      import jax.numpy as jnp
      assert jnp.nanmean(jnp.full(200, 400, "float16")) == 400

  norm-16-bit-steps:
    ops: [vector_norm]
    dtypes: [float16, bfloat16]
    where: p in (2, 3, 0.5, -1)
    findings: [inaccurate, bias, scale]
    ceiling: 5000
    sometimes: true
    versions: ">=0.10"
    cause: >-
      The powers, their sum and the exponent 1 / p are rounded to 16 bits, and small powers underflow in float16.
    repro: |
      import jax.numpy as jnp
      assert jnp.linalg.vector_norm(jnp.array([1e-4], "float16")) > 0

  norm-cubes-overflow:
    ops: [vector_norm]
    where: p == 3
    data: largest > 5e11
    findings: [non_finite]
    subjects: [out]
    versions: ">=0.10"
    sometimes: true
    cause: >-
      The norm adds up the cubes without scaling them.
    repro: |
      import jax.numpy as jnp
      assert jnp.isfinite(jnp.linalg.vector_norm(jnp.array([1e15, 1.0]), ord=3))

  norm-float16-powers-overflow:
    ops: [vector_norm]
    dtypes: [float16]
    where: p in (2, 3, 0.5, -1)
    findings: [non_finite]
    sometimes: true
    versions: ">=0.10"
    cause: >-
      The powers and their sum are stored in float16, so an element past 256 makes the Euclidean norm infinite.
    repro: |
      import jax.numpy as jnp
      assert jnp.linalg.vector_norm(jnp.array([300, 400], "float16")) == 500

  norm-gradient-nan-at-zero:
    ops: [vector_norm]
    where: grad and p in (2, 3, 0.5, -1) and values in ("all_zero", "zeros", "ties")
    findings: [non_finite]
    subjects: [grad_x, grad2_x, grad2_out]
    sometimes: true
    versions: ">=0.10"
    cause: >-
      The root has an infinite slope at a norm of 0, and the backward multiplies it by zero.
    repro: |
      import jax
      import jax.numpy as jnp
      assert jnp.isfinite(jax.grad(jnp.linalg.vector_norm)(jnp.zeros(3))).all()

  one-hot-classes-wrap:
    ops: [one_hot_narrow]
    where: num_classes > (2**16 if dtype == "int16" else 2**8)
    findings: [inaccurate]
    subjects: [out]
    ceiling: 1e45   # ulp of 0, as the op is exact: it is a 1
    versions: ">=0.10"
    cause: >-
      The classes are counted in the labels' dtype, and wrap. A label then has a 1 in more than one class.
    repro: |
      import jax
      import jax.numpy as jnp
      assert jax.nn.one_hot(jnp.uint8(6), 300).sum() == 1

  poisson-large-rates-in-float32:
    ops: [poisson_large]
    findings: [distribution]
    versions: ">=0.10"
    sometimes: true
    cause: >-
      The rejection test works out -lam + k * log(lam) - lgamma(k + 1) in float32, whose terms cancel for a large rate.
    repro: |
      import jax.numpy as jnp
      import jax
      draws = jax.random.poisson(jax.random.key(0), 1e8, (100_000,)) - 10**8
      assert abs(jnp.var(draws) / 1e8 - 1) < 0.03

  pow-whole-scalar-16-bit-products:
    ops: [pow]
    kernels: [jax_scalar]
    dtypes: [float16, bfloat16]
    where: scalar_y in (3, 7, -2)
    findings: [inaccurate]
    subjects: [out]
    ceiling: 300
    versions: ">=0.10"
    cause: >-
      integer_pow is a chain of products in the 16-bit type, with a rounding after each. In float16 the square overflows
      while its reciprocal is still a subnormal.
    repro: |
      import jax.numpy as jnp
      assert jnp.float16(300) ** -2 > 0  # 1.1e-5

  pow-scalar-rounded-to-16-bits:
    ops: [pow]
    kernels: [jax_scalar]
    dtypes: [float16, bfloat16]
    where: scalar_y == 2.3
    findings: [inaccurate, non_finite]
    subjects: [out]
    ceiling: 40
    versions: ">=0.10"
    cause: >-
      A Python float is weakly typed, so it is rounded to the array's type. The power magnifies that error by log(x).
    repro: |
      import jax.numpy as jnp
      assert abs(jnp.bfloat16(2.0**50) ** 2.3 / 2.0**115 - 1) < 0.01

  pow-derivative-nan-at-origin:
    ops: [pow, vander]
    kernels: [jax, jax_scalar]
    where: grad and (values in ("ties", "zeros", "all_zero") or dtype == "float16")
    findings: [non_finite]
    subjects: [grad_x, grad_y, grad2_x, grad2_y, grad2_out]
    versions: ">=0.10"
    cause: >-
      The derivative of x ** 0 is taken as 0 * x ** -1, which is NaN at x = 0, and in float16 wherever 1 / x overflows.
    repro: |
      import jax
      import jax.numpy as jnp
      assert jnp.isfinite(jax.grad(lambda x: jnp.vander(x, 2).sum())(jnp.zeros(1)))[0]

  pow-derivative-overflows-early:
    ops: [pow]
    kernels: [jax, jax_scalar]
    dtypes: [float32, float16, bfloat16]
    where: grad and (dtype == "float16" or values in ("dense", "wide_range", "extreme"))
    findings: [non_finite]
    subjects: [grad_x, grad_y, grad2_x, grad2_y, grad2_out]
    versions: ">=0.10"
    cause: >-
      The derivative stores y * x ** (y - 1) and x ** y * log(x), which overflow although the gradient fits.
    repro: |
      import jax
      import jax.numpy as jnp
      _, pull = jax.vjp(lambda x: x ** jnp.float32(125), jnp.float32(2))
      assert jnp.isfinite(pull(jnp.float32(0.01))[0])  # 2.7e37

  pow-derivative-rounds-exponent:
    ops: [pow]
    kernels: [jax, jax_scalar]
    dtypes: [float16, bfloat16]
    where: grad
    findings: [inaccurate]
    subjects: [grad_x, grad2_x, grad2_y, grad2_out]
    ceiling: 120
    versions: ">=0.10"
    cause: >-
      The derivative rounds y - 1 to 16 bits, and the power magnifies that error by log(x).
    repro: |
      import jax
      import jax.numpy as jnp
      x, y = jnp.bfloat16(2.0**-39), jnp.bfloat16(-(2.0**-9))
      assert abs(float(jax.grad(jnp.power)(x, y)) / (float(y) * float(x) ** (float(y) - 1)) - 1) < 0.02

  random-bfloat16-seven-bits:
    ops: [exponential, gaussian, uniform_inplace]
    dtypes: [bfloat16]
    checks: [forward]
    findings: [distribution]
    sometimes: true
    versions: ">=0.10"
    cause: >-
      A uniform draw has only as many random bits as the significand, so there are 128 values, and tails are cut off.
      It shows from some 60,000 draws.
    repro: |
      import jax
      assert jax.random.normal(jax.random.key(0), (100_000,), "bfloat16").max() > 3

  remainder-gradient-rounded-quotient:
    ops: [remainder]
    dtypes: [float16, bfloat16]
    where: grad
    findings: [inaccurate, non_finite]
    subjects: [grad_y, grad2_out]
    ceiling: 150
    versions: ">=0.10"
    cause: >-
      The derivative takes the whole part of x / y after rounding it to 16 bits, so it can be off by one, or overflow.
    repro: |
      import jax
      import jax.numpy as jnp
      assert jax.grad(jnp.remainder, 1)(jnp.float16(3.002), jnp.float16(1.001)) == -2

  resize-16-bit-weights:
    ops: [linear_interp, upsample]
    dtypes: [float16, bfloat16]
    findings: [inaccurate, bias]
    subjects: [out]
    ceiling: 500
    versions: ">=0.10"
    cause: >-
      The weights are rounded to the storage type before the matrix product.
    repro: |
      import jax
      import jax.numpy as jnp
      x = jnp.array([[3] * 64, [-2] * 64], jnp.bfloat16)
      assert abs(jax.image.resize(x, [10, 64], "linear")[5, 0]) < 1e-5

  resize-spreads-nan:
    ops: [linear_interp, upsample]
    where: '"nan" in values or "inf" in values or values == "pairs"'
    findings: [non_finite]
    versions: ">=0.10"
    cause: >-
      Each axis is multiplied by a dense matrix of weights, so one NaN or infinity turns the whole image into NaN.
    repro: |
      import jax
      import jax.numpy as jnp
      assert jax.image.resize(jnp.ones(8).at[0].set(jnp.nan), [16], "linear")[-1] == 1

  round-decimals-overflow:
    ops: [round]
    dtypes: [float64, float32, bfloat16]
    where: decimals > 0 and values in ("ladder", "scattered")
    findings: [non_finite]
    subjects: [out]
    versions: ">=0.10"
    cause: >-
      x is multiplied by the power of ten even where it is a whole number already, and overflows.
    repro: |
      import jax.numpy as jnp
      assert jnp.isfinite(jnp.round(jnp.float32(1e37), 2))

  sinc-gradient-near-zero:
    ops: [sinc]
    dtypes: [float64, float32]
    where: grad
    data: abs(x) < 0.5
    findings: [inaccurate]
    subjects: [grad_x, grad2_x, grad2_out]
    ceiling: 1e11
    versions: ">=0.10,<0.11.2"
    cause: >-
      Autodiff differentiates the quotient, whose two terms cancel for a small x.
    repro: |
      import jax
      import jax.numpy as jnp
      assert abs(jax.grad(jnp.sinc)(jnp.float32(1e-4)) / -3.2899e-4 - 1) < 0.01

  sinc-nan-near-largest:
    ops: [sinc]
    where: values in ("ladder", "scattered") or dtype == "float16" and values in ("wide_range", "extreme")
    findings: [non_finite]
    subjects: [out, grad_x]
    versions: ">=0.10"
    cause: >-
      pi * x overflows, past 20,850 in float16, and the sine of infinity is NaN.
    repro: |
      import jax.numpy as jnp
      assert jnp.isfinite(jnp.sinc(jnp.float16(30000)))

  softmax-16-bit-steps:
    ops: [softmax]
    dtypes: [float16, bfloat16]
    findings: [inaccurate, bias, scale]
    subjects: [out, grad_x, grad2_x, grad2_out]
    ceiling: 500
    versions: ">=0.10"
    cause: >-
      x - max(x), its exponential and their sum are each rounded to 16 bits. In float16 a sum over 65,504 overflows.
    repro: |
      import jax
      import jax.numpy as jnp
      assert jax.nn.softmax(jnp.zeros(70000, "float16"))[0] > 0

  softplus-second-derivative-tail:
    ops: [softplus]
    where: grad == 2
    data: x * beta > 1
    findings: [inaccurate]
    subjects: [grad2_x]
    ceiling: 1e6
    versions: ">=0.10"
    cause: >-
      The derivative is exp(x - softplus(x)), so the second one takes the first from 1, which cancels for a positive
      x.
    repro: |
      import jax
      import jax.numpy as jnp
      assert jax.grad(jax.grad(jax.nn.softplus))(jnp.float32(20)) > 0  # 2.1e-9

  std-float16-variance-overflows:
    ops: [std]
    dtypes: [float16]
    where: values in ("x300", "ladder", "scattered")
    findings: [non_finite, inaccurate]
    ceiling: 1000
    sometimes: true
    versions: ">=0.10"
    cause: >-
      The variance is rounded to float16 before its root is taken, so a deviation past 256 is infinite.
    repro: |
      import jax.numpy as jnp
      assert jnp.std(jnp.array([-300, 300], "float16")) == 300

  std-float16-variance-underflows:
    ops: [std]
    dtypes: [float16]
    where: values in ("small", "subnormal", "ladder", "scattered", "near_one") or length(x, axis) <= 3
    findings: [inaccurate, bias, scale]
    ceiling: 5000
    sometimes: true
    versions: ">=0.10"
    cause: >-
      The variance is rounded to float16 before its root is taken, so a deviation below 0.008 loses digits.
    repro: |
      import jax.numpy as jnp
      assert jnp.std(jnp.array([-1e-4, 1e-4], "float16")) > 0

  std-gradient-nan-at-zero-variance:
    ops: [std]
    where: >-
      grad and (values in ("all_zero", "constant", "ties", "zeros") or length(x, axis) == 1
      or dtype.endswith("float16") and (length(x, axis) <= 3 or values in ("small", "offset")))
    findings: [non_finite]
    subjects: [grad_x, grad2_x, grad2_out]
    sometimes: true
    versions: ">=0.10"
    cause: >-
      It is sqrt(var), whose backward multiplies an infinite slope by zero on a constant slice.
    repro: |
      import jax
      import jax.numpy as jnp
      assert jnp.isfinite(jax.grad(jnp.std)(jnp.ones(3))).all()

  svd-no-gradient-of-full-matrices:
    ops: [svd]
    where: grad and full_matrices and x.shape[-2] != x.shape[-1]
    findings: [raised, no_backward]
    error: not implemented for full matrices
    versions: ">=0.10"
    cause: >-
      There is no derivative for full_matrices, which is the default, even where only the singular values are used.
    repro: |
      import jax
      import jax.numpy as jnp
      jax.grad(lambda x: jnp.linalg.svd(x)[1].sum())(jnp.eye(2, 3))

  swiglu-float16-range:
    ops: [swiglu]
    dtypes: [float16]
    where: values in ("dyadic", "x8", "x300", "ascending", "descending", "outlier", "ladder", "scattered", "dense",
      "wide_range", "extreme", "subnormal")
    findings: [inaccurate, non_finite]
    ceiling: 400
    versions: ">=0.10"
    cause: >-
      The sigmoid works in float16, where exp(-x) overflows for x below -11.1, and so do products in the backward. A
      subnormal silu is rounded before y scales it.
    repro: |
      import jax
      import jax.numpy as jnp
      assert jax.nn.silu(jnp.float16(-12)) < 0  # -7.4e-5

  unfold-refuses-no-channels:
    ops: [unfold_im2col]
    where: C == 0
    findings: [raised]
    error: feature_group_count must be a positive integer
    versions: ">=0.10"
    cause: >-
      Patches are a convolution with one group for each channel, and there must be a group.
    repro: |
      import jax
      jax.lax.conv_general_dilated_patches(jax.numpy.ones((1, 0, 2)), [2], [1], "VALID")

  unfold-spreads-nan:
    ops: [unfold_im2col]
    where: '"nan" in values or "inf" in values or values == "pairs"'
    findings: [non_finite]
    versions: ">=0.10"
    cause: >-
      Patches are a convolution with an identity, so a NaN or an infinity turns the rest of its window into NaN.
    repro: |
      import jax
      import jax.numpy as jnp
      assert jax.lax.conv_general_dilated_patches(jnp.array([[[1, jnp.inf]]]), [2], [1], "VALID")[0, 0, 0] == 1

  xlogy-derivative-nan-at-origin:
    ops: [xlogy]
    where: grad and values in ("ties", "zeros", "all_zero")
    findings: [non_finite]
    subjects: [grad_y, grad2_x, grad2_y, grad2_out]
    versions: ">=0.10"
    cause: >-
      Where x is 0 the result is 0 for every y, but the derivative is x / y, which is NaN if y is 0 too.
    repro: |
      import jax
      import jax.numpy as jnp
      from jax.scipy.special import xlogy
      assert jax.grad(xlogy, 1)(0.0, 0.0) == 0

  xlogy-float16-second-derivative:
    ops: [xlogy]
    dtypes: [float16]
    where: grad == 2 and values in ("x300", "dense")
    findings: [inaccurate]
    subjects: [grad2_y]
    ceiling: 100
    sometimes: true
    versions: ">=0.10"
    cause: >-
      The second derivative takes 1 / (y * y) in float16, which vanishes for y over 256.
    repro: |
      import jax
      import jax.numpy as jnp
      from jax.scipy.special import xlogy
      assert jax.grad(jax.grad(xlogy, 1), 1)(jnp.float16(300), jnp.float16(300)) < 0  # -1 / 300

  i1-second-derivative-at-zero:
    ops: [i1]
    where: grad == 2
    data: x == 0
    findings: [inaccurate]
    subjects: [grad2_x]
    ceiling: 1e301   # the true value is 0, which has no budget
    versions: ">=0.10,<0.11.2"
    cause: i1 is exp(|x|) times the scaled function. Autodiff takes the slope of |x| at 0 to be 1, which gives 1 for 0.
    repro: |
      import jax
      assert jax.grad(jax.grad(jax.scipy.special.i1))(0.0) == 0

  top-k-ranks-negative-nan-lowest:
    ops: [topk, kthvalue]
    data: (np.isnan(x) & np.signbit(x)).any()
    findings: [inaccurate, non_finite]
    subjects: [out, indices]
    ceiling: 1e22   # ulp, as the ops are exact
    versions: ">=0.10"
    cause: >-
      lax.top_k, and so argpartition, orders by the bits. A NaN with its sign bit set, which inf - inf gives on x86,
      then ranks below every number, where jnp.sort puts it above.
    repro: |
      import jax
      import numpy as np
      assert np.isnan(jax.lax.top_k(-np.array([1, np.nan], "float32"), 1)[0])
