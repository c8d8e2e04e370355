# The activations and the functions of one operand: JAX on the CPU.
version: 1
issues:
  activation-16-bit-steps:
    ops: [celu, elu, glu, hardsigmoid, hardswish, leaky_relu, mish, selu, silu, softplus]
    dtypes: [float16, bfloat16]
    findings: [inaccurate, bias, scale]
    subjects: [out, grad_x, grad2_x, grad2_out]
    ceiling: 8
    versions: ">=0.10"
    cause: >-
      jax.nn writes these as formulas in the 16-bit type, with 16-bit constants and a rounding after each step.
    repro: |
      import jax
      import jax.numpy as jnp
      jax.config.update("jax_enable_x64", True)
      x = jnp.linspace(-4, 4, 2000, dtype="float16")
      exact = jax.nn.selu(x.astype("float64"))
      assert (abs(jax.nn.selu(x) - exact) <= abs(jnp.spacing(exact.astype("float16")))).all()

  sigmoid-16-bit-steps:
    ops: [sigmoid]
    dtypes: [float16, bfloat16]
    findings: [inaccurate, bias, scale]
    subjects: [out, grad_x, grad2_x, grad2_out]
    ceiling: 600
    versions: ">=0.10"
    cause: >-
      XLA expands it to 1 / (1 + exp(-x)) in the 16-bit type. Each step rounds, and float16's exp overflows while the
      result is still a subnormal.
    repro: |
      import jax
      import jax.numpy as jnp
      assert jax.nn.sigmoid(jnp.float16(-12)) > 0  # 6.1e-6

  unary-16-bit-steps:
    ops: [acos, acosh, asin, asinh, atanh, expm1, i0, i1, log10, log1p, log2, tan]
    dtypes: [float16, bfloat16]
    findings: [inaccurate, bias, scale]
    subjects: [out, grad_x, grad2_x, grad2_out]
    ceiling: 8
    sometimes: true
    versions: ">=0.10"
    cause: >-
      These are expanded into simpler ops in the 16-bit type, with a rounding after each.
    repro: |
      import jax
      import jax.numpy as jnp
      jax.config.update("jax_enable_x64", True)
      x = jnp.linspace(1.1, 4, 2000, dtype="float16")
      exact = jnp.log2(x.astype("float64"))
      assert (abs(jnp.log2(x) - exact) <= abs(jnp.spacing(exact.astype("float16")))).all()

  exp2-16-bit-argument:
    ops: [exp2]
    dtypes: [float16, bfloat16]
    findings: [inaccurate, bias, scale]
    subjects: [out, grad_x, grad2_x, grad2_out]
    ceiling: 200
    versions: ">=0.10"
    cause: >-
      It is exp(x * log(2)), with the constant and the product rounded to 16 bits.
    repro: |
      import jax.numpy as jnp
      assert jnp.exp2(jnp.bfloat16(17)) == 2**17

  logit-16-bit-steps:
    ops: [logit]
    dtypes: [float16, bfloat16]
    findings: [inaccurate, bias, scale]
    subjects: [out]
    ceiling: 800
    versions: ">=0.10"
    cause: >-
      1 - x and the quotient are rounded to 16 bits before the logarithm, which loses results near 0.
    repro: |
      import jax
      import jax.numpy as jnp
      assert abs(jax.scipy.special.logit(jnp.float16(0.5 - 2**-12)) + 2**-10) < 1e-5

  sinc-16-bit-phase:
    ops: [sinc]
    dtypes: [float16, bfloat16]
    findings: [inaccurate, bias, scale]
    subjects: [out, grad_x, grad2_x, grad2_out]
    ceiling: 100000
    versions: ">=0.10"
    cause: >-
      pi * x is rounded to 16 bits before the sine, which loses its phase.
    repro: |
      import jax.numpy as jnp
      assert abs(jnp.sinc(jnp.bfloat16(1))) < 1e-5

  log1p-float64-error:
    ops: [atanh, log1p]
    dtypes: [float64]
    findings: [inaccurate]
    subjects: [out]
    ceiling: 30
    sometimes: true
    versions: ">=0.10"
    cause: >-
      In JAX 0.10, the rational approximation in XLA's log1p is off by up to 120 epsilons near -0.41. atanh is built
      on it.
    repro: |
      import math
      import jax
      import jax.numpy as jnp
      jax.config.update("jax_enable_x64", True)
      assert abs(float(jnp.arctanh(jnp.float64(0.41))) - math.atanh(0.41)) < 1e-15

  erfinv-16-bit-gradient:
    ops: [erfinv]
    dtypes: [float16, bfloat16]
    where: grad
    findings: [inaccurate]
    subjects: [grad_x, grad2_x, grad2_out]
    ceiling: 4
    sometimes: true
    versions: ">=0.10"
    cause: >-
      The derivative rounds both the result and its square to 16 bits, and exp magnifies the two errors near 1.
    repro: |
      import jax
      import jax.numpy as jnp
      assert abs(jax.grad(jax.scipy.special.erfinv)(jnp.float16(1 - 2**-11)) - 387.29) < 1.5

  gated-float16-underflow:
    ops: [glu, mish, silu]
    dtypes: [float16]
    where: values in ("x8", "x300", "ascending", "descending", "dyadic", "dense", "wide_range", "extreme", "ladder",
      "scattered")
    findings: [inaccurate]
    subjects: [out, grad_x, grad2_x, grad2_out]
    ceiling: 5000
    versions: ">=0.10"
    cause: >-
      The gate is kept in float16, where it is subnormal or 0 below about -10, before the other factor scales it up.
    repro: |
      import jax
      import jax.numpy as jnp
      assert jax.nn.silu(jnp.float16(-12)) < 0  # -7.4e-5

  silu-mish-float16-gradient-nan:
    ops: [mish, silu]
    dtypes: [float16]
    where: grad and values in ("wide_range", "extreme")
    findings: [non_finite]
    subjects: [grad_x]
    versions: ">=0.10"
    cause: >-
      x times the upstream gradient overflows float16, and is then multiplied by the gate's slope of 0.
    repro: |
      import jax
      import jax.numpy as jnp
      assert jax.grad(lambda x: 4 * jax.nn.silu(x))(jnp.float16(30000)) == 4

  hardsigmoid-16-bit-corner:
    ops: [hardsigmoid, hardswish]
    dtypes: [float16, bfloat16]
    where: grad
    findings: [inaccurate]
    subjects: [grad_x, grad2_x, grad2_out]
    ceiling: 500
    sometimes: true
    versions: ">=0.10"
    cause: >-
      x + 3 is rounded to 16 bits, so an x just below 3 gets the slope of the other side of the corner.
    repro: |
      import jax
      import jax.numpy as jnp
      assert jax.grad(jax.nn.hard_sigmoid)(jnp.float16(3 - 2**-9)) > 0

  mish-second-derivative-tail:
    ops: [mish]
    dtypes: [float32]
    where: grad == 2 and values in ("x8", "dense")
    findings: [inaccurate]
    subjects: [grad2_x]
    ceiling: 4
    sometimes: true
    versions: ">=0.10"
    cause: >-
      The second derivatives of softplus and tanh cancel for a positive x, and x multiplies what is left.
    repro: |
      import jax
      import jax.numpy as jnp
      x = jnp.linspace(8, 10, 200)
      assert (jax.vmap(jax.grad(jax.grad(jax.nn.mish)))(x) < 0).all()

  angle-float16-gradient-nan:
    ops: [angle]
    dtypes: [float16]
    where: grad and values in ("small", "dense", "wide_range", "extreme")
    findings: [non_finite]
    subjects: [grad_x, grad2_x, grad2_out]
    versions: ">=0.10"
    cause: >-
      The derivative of atan2(0, x) divides 0 by x * x, which underflows float16.
    repro: |
      import jax
      import jax.numpy as jnp
      assert jax.grad(lambda x: jnp.angle(x)[0])(jnp.float16([1e-4])) == 0

  unary-float16-square-overflows:
    ops: [acosh, asinh, log, log1p, reciprocal]
    dtypes: [float16]
    where: grad and values in ("x300", "offset", "dense", "wide_range", "extreme")
    findings: [inaccurate]
    subjects: [grad_x, grad2_x, grad2_out]
    ceiling: 300
    sometimes: true
    versions: ">=0.10"
    cause: >-
      The derivatives of acosh, asinh and reciprocal, and a logarithm's second, square x in float16, and so are 0 past
      256.
    repro: |
      import jax
      import jax.numpy as jnp
      assert jax.grad(jnp.arcsinh)(jnp.float16(300)) > 0  # 1 / 300

  erfc-16-bit-gradient:
    ops: [erfc]
    dtypes: [float16, bfloat16]
    where: grad
    findings: [inaccurate]
    subjects: [grad_x, grad2_x, grad2_out]
    ceiling: 40
    versions: ">=0.10"
    cause: >-
      The derivative rounds x * x to 16 bits, and exp magnifies that error by x * x.
    repro: |
      import jax
      import jax.numpy as jnp
      assert abs(float(jax.grad(jax.lax.erfc)(jnp.bfloat16(8.5625))) / -1.6277e-32 - 1) < 0.05

  unary-float16-gradient-overflows-early:
    ops: [digamma, reciprocal, rsqrt, tan]
    dtypes: [float16]
    where: grad
    findings: [non_finite]
    subjects: [grad_x, grad2_x, grad2_out]
    sometimes: true
    versions: ">=0.10"
    cause: >-
      The derivative is rounded to float16, where it overflows although its product with the upstream gradient fits.
    repro: |
      import jax
      import jax.numpy as jnp
      assert jnp.isfinite(jax.grad(lambda x: 0.01 * jax.lax.digamma(x))(jnp.float16(0.002)))  # 2500

  logit-16-bit-second-derivative:
    ops: [logit]
    dtypes: [float16, bfloat16]
    where: grad == 2
    findings: [inaccurate, non_finite]
    subjects: [grad2_x]
    ceiling: 60
    versions: ">=0.10"
    cause: >-
      The second derivative is composed of 16-bit ops. Its two terms cancel near 1/2, and overflow float16 near 0 and
      1.
    repro: |
      import jax
      import jax.numpy as jnp
      assert abs(jax.grad(jax.grad(jax.scipy.special.logit))(jnp.bfloat16(0.494140625)) + 0.1876) < 0.01
