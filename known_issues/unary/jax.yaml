# The activations and the functions of one operand: JAX on any device.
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
    where: grad and values in ("x8", "x300", "negative_offset", "dense", "wide_range", "extreme")
    findings: [inaccurate, non_finite]
    subjects: [grad_x, grad2_x, grad2_out]
    ceiling: 1e60
    versions: ">=0.10"
    cause: >-
      polygamma sums a fixed number of terms before its asymptotic series, which diverges for x below about -8.
    repro: |
      import jax
      assert abs(jax.grad(jax.scipy.special.digamma)(-9.5) - 9.7697) < 0.01

  expm1-gradient-tail:
    ops: [expm1]
    where: grad and values not in ("positive", "small", "offset", "all_zero", "constant")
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

  softplus-second-derivative-tail:
    ops: [softplus]
    where: grad == 2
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

  i0-i1-derivatives-cancel-near-zero:
    ops: [i0, i1]
    where: grad
    findings: [inaccurate]
    subjects: [grad_x, grad2_x, grad2_out]
    ceiling: 2e15
    sometimes: true
    versions: ">=0.10"
    cause: >-
      Autodiff goes through exp(|x|) times the scaled function, and the product rule's two terms cancel for a small x.
    repro: |
      import jax
      import jax.numpy as jnp
      assert jax.grad(jnp.i0)(jnp.float32(1e-9)) > 0  # 5e-10

  sinc-gradient-near-zero:
    ops: [sinc]
    dtypes: [float64, float32]
    where: grad
    findings: [inaccurate]
    subjects: [grad_x, grad2_x, grad2_out]
    ceiling: 1e11
    versions: ">=0.10"
    cause: >-
      Autodiff differentiates the quotient, whose two terms cancel for a small x.
    repro: |
      import jax
      import jax.numpy as jnp
      assert abs(jax.grad(jnp.sinc)(jnp.float32(1e-4)) / -3.2899e-4 - 1) < 0.01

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
