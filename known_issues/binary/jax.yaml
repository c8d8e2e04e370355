version: 1
issues:
  complex-no-16-bit-parts:
    ops: [complex]
    dtypes: [float16, bfloat16]
    findings: [unsupported]
    versions: ">=0.10"
    cause: >-
      lax.complex takes only float32 and float64.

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

  binary-float16-slope-overflows:
    ops: [gammainc, gammaincc, xlogy]
    dtypes: [float16]
    where: grad
    findings: [non_finite]
    subjects: [grad_y, grad2_y, grad2_out]
    sometimes: true
    versions: ">=0.10"
    cause: >-
      The derivative is stored in float16, where it overflows although the gradient fits.
    repro: |
      import jax
      import jax.numpy as jnp
      from jax.scipy.special import xlogy
      _, pull = jax.vjp(lambda y: xlogy(jnp.float16(0.001), y), jnp.float16(1e-5))
      assert jnp.isfinite(pull(jnp.float16(1))[0])  # 100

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

  pow-derivative-nan-at-origin:
    ops: [pow, vander]
    where: grad and (values in ("ties", "zeros", "all_zero") or dtype == "float16")
    findings: [non_finite]
    subjects: [grad_x, grad_y, grad2_x, grad2_y, grad2_out]
    versions: ">=0.10"
    cause: >-
      The derivative of x ** 0 is taken as 0 * x ** -1, which is NaN at x = 0.
    repro: |
      import jax
      import jax.numpy as jnp
      assert jnp.isfinite(jax.grad(lambda x: jnp.vander(x, 2).sum())(jnp.zeros(1)))[0]

  pow-derivative-overflows-early:
    ops: [pow]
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
