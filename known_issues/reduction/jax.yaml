version: 1
issues:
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

  median-of-nothing-raises:
    ops: [median, nanmedian]
    where: length(x, axis) == 0
    findings: [raised]
    sometimes: true
    versions: ">=0.10"
    cause: >-
      It gathers the middle element from an empty axis, where NumPy gives NaN.
    repro: |
      import jax.numpy as jnp
      assert jnp.isnan(jnp.median(jnp.zeros(0)))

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
