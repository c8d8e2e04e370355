# What JAX gets wrong on CUDA, under jit. Each repro asserts the right behaviour, and so fails today.
version: 1
issues:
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

  lgamma-lanczos-error:
    ops: [lgamma]
    dtypes: [float64, float32]
    findings: [inaccurate]
    subjects: [out]
    ceiling: 12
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
    where: values in ("x8", "x300", "dense")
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

  layer-norm-float16-gradient-small-variance:
    ops: [layer_norm]
    dtypes: [float16]
    where: grad and (values in ("small", "zeros", "all_zero", "constant", "ties", "offset") or N < 3)
    findings: [non_finite]
    subjects: [grad_x, grad2_x, grad2_weight, grad2_out]
    versions: ">=0.10"
    cause: >-
      The derivative of rsqrt is taken in float16, and overflows for a variance under 4e-4.
    repro: |
      import jax
      import jax.numpy as jnp
      first = jax.grad(lambda x: jax.nn.standardize(x, algorithm="stable")[0])
      assert jnp.isfinite(first(jnp.zeros(3, "float16"))).all()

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

  lgamma-of-subnormals:
    ops: [lgamma]
    dtypes: [float64, float32]
    where: values == "subnormal"
    findings: [inaccurate]
    subjects: [out]
    ceiling: 2e11
    sometimes: true
    versions: ">=0.10"
    cause: >-
      The reflection formula takes sin(pi * x), and a subnormal product keeps only a few bits.
    repro: |
      import math
      import jax
      import numpy as np
      jax.config.update("jax_enable_x64", True)
      assert abs(float(jax.lax.lgamma(np.float64(5e-324))) - math.lgamma(5e-324)) < 1e-6

  matmul-vector-products-in-16-bits:
    ops: [matmul]
    dtypes: [float16, bfloat16]
    where: x.ndim == 1 or y.ndim == 1 or M == 1 or N == 1
    findings: [inaccurate, non_finite]
    subjects: [out]
    ceiling: 2000
    versions: ">=0.10"
    cause: >-
      A product with a vector becomes a multiply and a sum, and each term is rounded to 16 bits between them.
    repro: |
      import jax
      import jax.numpy as jnp
      x, y = jnp.array([[300] * 129, [-300] * 129, [1] * 129], "float16"), jnp.array([300, 300, 1], "float16")
      assert (jax.jit(lambda x, y: jnp.matmul(x.T, y, precision="highest"))(x, y) == 1).all()

  float16-backward-sums-overflow:
    ops: [cumprod, layer_norm]
    dtypes: [float16]
    where: grad and values == "positive" and x.size > 60000
    findings: [non_finite]
    subjects: [grad_x]
    sometimes: true
    versions: ">=0.10"
    cause: >-
      The backward's sums along the row are stored in float16, and overflow before they are divided.
    repro: |
      import jax
      import jax.numpy as jnp
      x = (jnp.arange(70000) % 2).astype("float16")
      assert jnp.isfinite(jax.grad(lambda x: jax.nn.standardize(x, algorithm="stable").sum())(x)).all()

  kthvalue-nan-ranks-first:
    ops: [kthvalue]
    where: values.startswith("nan_") or values == "pairs"
    findings: [inaccurate, non_finite]
    ceiling: 1e308   # ulp, as the op is exact: it is another element altogether
    versions: ">=0.10"
    cause: >-
      partition finds the smallest elements as the largest of -x. On the GPU a negated NaN stays positive, and so wins.
    repro: |
      import jax.numpy as jnp
      assert jnp.partition(jnp.array([3, jnp.nan, 1, 2], "float32"), 1)[1] == 2
