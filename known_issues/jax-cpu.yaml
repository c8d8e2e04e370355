# What JAX gets wrong on the CPU. Each repro asserts the right behaviour, and so fails today.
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

  angle-float16-gradient-nan:
    ops: [angle]
    dtypes: [float16]
    where: grad and values not in ("positive", "negative", "offset", "ties", "constant", "all_zero")
    findings: [non_finite]
    subjects: [grad_x, grad2_x, grad2_out]
    versions: ">=0.10"
    cause: >-
      The derivative of atan2(0, x) divides 0 by x * x, which underflows float16.
    repro: |
      import jax
      import jax.numpy as jnp
      assert jax.grad(lambda x: jnp.angle(x)[0])(jnp.float16([1e-4])) == 0

  atan2-of-subnormals:
    ops: [atan2]
    dtypes: [float64, float32, bfloat16]
    data: smallest < (2.0**-1022 if dtype == "float64" else 2.0**-126)
    findings: [inaccurate, non_finite]
    subjects: [out]
    ceiling: 1e32
    sometimes: true
    versions: ">=0.10"
    cause: >-
      The C library's atan2 runs with subnormals flushed, and then gives NaN for two subnormals.
    repro: |
      import jax.numpy as jnp
      import numpy as np
      assert jnp.isfinite(jnp.arctan2(np.float32(1e-40), np.float32(2e-40)))

  cast-rounds-twice:
    ops: [cast]
    dtypes: [float64]
    where: to in ("float16", "bfloat16")
    findings: [inaccurate]
    subjects: [out]
    ceiling: 2   # ulp, as the op is exact
    versions: ">=0.10"
    cause: >-
      float64 goes to 16 bits by way of float32, so a value just past a tie rounds the wrong way.
    repro: |
      import jax
      import jax.numpy as jnp
      jax.config.update("jax_enable_x64", True)
      assert jnp.array(1 + 2**-8 + 2**-40, "float64").astype("bfloat16") == 1.0078125

  conv-bias-gradient-16-bit-sum:
    ops: [conv1d, conv2d, conv2d_transpose, conv3d, conv3d_transpose]
    dtypes: [float16, bfloat16]
    where: grad
    findings: [inaccurate]
    subjects: [grad_bias]
    ceiling: 30
    sometimes: true
    versions: ">=0.10"
    cause: >-
      The gradient of a broadcast is summed in the storage type.
    repro: |
      import jax
      import jax.numpy as jnp
      x = jnp.ones((2, 2, 3, 9, 23), jnp.bfloat16)
      _, pull_back = jax.vjp(lambda bias: x + bias, jnp.ones((1, 2, 1, 1, 1), jnp.bfloat16))
      assert pull_back(x)[0].min() > 1200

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

  broadcast-flushes-bfloat16:
    ops: [broadcast_tensors, expand_as, meshgrid]
    dtypes: [bfloat16]
    where: values == "subnormal"
    findings: [inaccurate]
    ceiling: 260
    sometimes: true
    versions: ">=0.10"
    cause: >-
      On a processor with AVX-512 BF16, the compiled loop takes some elements through float32 and back with
      vcvtneps2bf16, which flushes subnormals.
    repro: |
      import jax
      import jax.numpy as jnp
      import numpy as np
      tiny = np.array([1, 77], np.uint16).view(jnp.bfloat16)
      assert np.asarray(jax.jit(lambda x: jnp.broadcast_to(x, (33, 2)))(tiny)).view(np.uint16).all()

  expand-gradient-sums-in-16-bits:
    ops: [broadcast_tensors, expand_as]
    dtypes: [float16, bfloat16]
    where: grad
    findings: [inaccurate]
    subjects: [grad_x]
    ceiling: 30
    sometimes: true
    versions: ">=0.10"
    cause: >-
      The backward of a broadcast is a reduction whose partial sums are rounded to 16 bits.
    repro: |
      import jax
      import jax.numpy as jnp
      _, pull_back = jax.vjp(lambda x: jnp.broadcast_to(x, (9,)), jnp.ones((), "bfloat16"))
      assert pull_back(jnp.array([256] + [1] * 8, "bfloat16"))[0] == 264

  floor-divide-subnormal-remainder:
    ops: [floor_divide]
    dtypes: [float64, float32, bfloat16]
    data: smallest < (2.0**-960 if dtype == "float64" else 2.0**-100)
    findings: [inaccurate]
    subjects: [out]
    ceiling: 1e16
    sometimes: true
    versions: ">=0.10"
    cause: >-
      A subnormal remainder is taken for 0, so a negative quotient is not rounded down.
    repro: |
      import jax.numpy as jnp
      import numpy as np
      assert jnp.floor_divide(np.float32(-2.001e-36), np.float32(2e-36)) == -2

  gated-float16-underflow:
    ops: [glu, mish, silu]
    dtypes: [float16]
    data: (x < -9).any()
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

  gather-gradient-sums-in-16-bits:
    ops: [gather]
    dtypes: [float16, bfloat16]
    where: grad and index.size > 4 * length(x, axis)
    findings: [inaccurate]
    subjects: [grad_x, grad2_x]
    ceiling: 700
    sometimes: true
    versions: ">=0.10"
    cause: >-
      The backward is a scatter, which adds each repeat of an index into a 16-bit gradient.
    repro: |
      import jax
      import jax.numpy as jnp
      index, x = jnp.zeros(1000, int), jnp.ones(1, "bfloat16")
      assert jax.grad(lambda x: jnp.take(x, index).sum())(x)[0] == 1000

  gather-nd-gradient-sums-in-16-bits:
    ops: [gather_nd]
    dtypes: [float16, bfloat16]
    where: grad and index.size > 4 * R * length(x, tuple(range(R)))
    findings: [inaccurate]
    subjects: [grad_x, grad2_x]
    ceiling: 700
    sometimes: true
    versions: ">=0.10"
    cause: >-
      The backward is a scatter, which adds each repeat of an index into a 16-bit gradient.
    repro: |
      import jax
      import jax.numpy as jnp
      index, x = jnp.zeros(1000, int), jnp.ones(1, "bfloat16")
      assert jax.grad(lambda x: x[index].sum())(x)[0] == 1000

  gelu-tanh-keeps-a-slope:
    ops: [gelu]
    dtypes: [float32]
    where: grad and approximate == "tanh" and values in ("x8", "dense")
    findings: [inaccurate]
    subjects: [grad_x]
    ceiling: 4
    sometimes: true
    versions: ">=0.10,<0.11.1"
    cause: >-
      Without XLA's fusion emitters and optimiser, tanh stops short of -1, and x cubed multiplies the slope that is left.
    repro: |
      import os
      os.environ["XLA_FLAGS"] = "--xla_backend_optimization_level=0"
      os.environ["XLA_FLAGS"] += " --xla_backend_extra_options=xla_cpu_disable_new_fusion_emitters=true"
      import jax
      import jax.numpy as jnp
      assert abs(jax.grad(jax.nn.gelu)(jnp.float32(-7))) < 1e-6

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

  histogram-density-of-subnormal-bins:
    ops: [histogram]
    where: density and min == max
    data: largest < 1e-36
    findings: [non_finite]
    subjects: [out]
    versions: ">=0.10"
    sometimes: true
    cause: >-
      XLA flushes the subnormal width of a bin to zero, and the count is divided by it.
    repro: |
      import jax.numpy as jnp
      assert not jnp.isnan(jnp.histogram(jnp.array([0, 2e-38]), 100, density=True)[0]).any()

  index-put-sums-in-16-bits:
    ops: [index_put]
    dtypes: [float16, bfloat16]
    where: accumulate and indices[0].size > 1
    findings: [inaccurate]
    subjects: [out]
    ceiling: 8000
    sometimes: true
    versions: ">=0.10"
    cause: >-
      A scatter adds each repeat of an index into the 16-bit result, with a rounding every time.
    repro: |
      import jax.numpy as jnp
      assert jnp.zeros(1, "bfloat16").at[jnp.zeros(1000, int)].add(1)[0] == 1000

  index-sample-gradient-sums-in-16-bits:
    ops: [index_sample]
    dtypes: [float16, bfloat16]
    where: grad and N > 4 * D
    findings: [inaccurate]
    subjects: [grad_x, grad2_x]
    ceiling: 700
    sometimes: true
    versions: ">=0.10"
    cause: >-
      The backward is a scatter, which adds each repeat of an index into a 16-bit gradient.
    repro: |
      import jax
      import jax.numpy as jnp
      index, x = jnp.zeros(1000, int), jnp.ones(1, "bfloat16")
      assert jax.grad(lambda x: jnp.take_along_axis(x, index, 0).sum())(x)[0] == 1000

  log1p-float64-error:
    ops: [atanh, erfinv, log1p]
    dtypes: [float64]
    findings: [inaccurate]
    subjects: [out]
    ceiling: 30
    sometimes: true
    versions: ">=0.10,<0.11.1"
    cause: >-
      XLA's log1p uses a rational approximation for |x| up to 0.414, which is off by up to 120 epsilons near -0.41.
      atanh and erfinv are built on it.
    repro: |
      import math
      import jax
      import jax.numpy as jnp
      jax.config.update("jax_enable_x64", True)
      assert abs(float(jnp.arctanh(jnp.float64(0.41))) - math.atanh(0.41)) < 1e-15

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

  masked-fill-gradient-sums-in-16-bits:
    ops: [masked_fill]
    dtypes: [float16, bfloat16]
    where: grad and max(x.size, mask.size) > 32
    findings: [inaccurate]
    subjects: [grad_value]
    ceiling: 8
    sometimes: true
    versions: ">=0.10"
    cause: >-
      The backward of a broadcast is a sum in the 16-bit type itself, not in float32 as jnp.sum is.
    repro: |
      import jax
      import jax.numpy as jnp
      upstream = jnp.array([256] + [1] * 30, "bfloat16")
      _, pull_back = jax.vjp(lambda value: jnp.where(upstream > 0, value, upstream), jnp.ones((), "bfloat16"))
      assert pull_back(upstream)[0] == 286

  meshgrid-gradient-rounds-partial-sums:
    ops: [meshgrid]
    dtypes: [float16, bfloat16]
    where: grad and M * N > 300
    findings: [inaccurate]
    subjects: [grad_tensors]
    ceiling: 4
    sometimes: true
    versions: ">=0.10"
    cause: >-
      The transpose of a broadcast is a sum in 16 bits, whose partial sums are rounded.
    repro: |
      import jax
      import jax.numpy as jnp
      x, y = jnp.ones(2, jnp.bfloat16), jnp.ones(67, jnp.bfloat16)
      out, pull = jax.vjp(lambda x: jnp.meshgrid(x, y, y)[0], x)
      assert abs(float(pull(out)[0][0]) - 67 * 67) <= 32

  max-and-min-drop-nan:
    ops: [max, min, vector_norm]
    where: x.size >= 4096
    data: has_nan
    findings: [non_finite]
    subjects: [out]
    sometimes: true
    versions: ">=0.10"
    cause: >-
      From 4,096 elements on, XLA hands the reduction to YNNPACK, whose maximum and minimum can lose a NaN.
    repro: |
      import jax.numpy as jnp
      assert jnp.isnan(jnp.ones((2, 4099)).at[1, -1].set(jnp.nan).min(-1)[1])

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

  nextafter-between-subnormals:
    ops: [nextafter]
    dtypes: [float64, float32, bfloat16]
    data: smallest < (2.0**-1022 if dtype == "float64" else 2.0**-126)
    findings: [inaccurate, zero_sign]
    ceiling: 2e16
    versions: ">=0.10"
    cause: >-
      Two subnormals compare equal, so the result is y.
    repro: |
      import jax.numpy as jnp
      import numpy as np
      assert np.asarray(jnp.nextafter(np.float32(1e-40), np.float32(-1e-39))) > 0

  norm-complex-extreme-gradient-infinite:
    ops: [vector_norm]
    dtypes: [complex64]
    where: grad and abs(p) == inf
    findings: [non_finite]
    subjects: [grad_x, grad2_x, grad2_out]
    sometimes: true
    versions: ">=0.11"
    cause: >-
      The gradient has come out infinite, though not on every machine. The backward divides by the number of moduli that
      equal the result, and XLA works the moduli out more than once.
    repro: |
      import jax
      import jax.numpy as jnp
      import numpy as np
      x = (np.random.default_rng(0).standard_normal((700, 19, 2)) @ [1e-3, 1e-3j]).astype("complex64")
      gradient = jax.jit(jax.grad(lambda x: jnp.linalg.vector_norm(x, ord=-np.inf, axis=-1, keepdims=True).sum()))(x)
      assert jnp.isfinite(gradient).all()

  pow-inverse-square-overflows-early:
    ops: [pow]
    kernels: [jax_scalar]
    dtypes: [float64, float32, bfloat16]
    where: scalar_y == -2 and values in ("ladder", "scattered")
    findings: [non_finite]
    subjects: [out]
    versions: ">=0.10"
    cause: >-
      It is 1 / (x * x), and a subnormal square is flushed to 0 although its reciprocal fits.
    repro: |
      import jax.numpy as jnp
      assert jnp.isfinite(jnp.float32(1e-19) ** -2)  # 1e38

  pow-of-subnormals:
    ops: [pow]
    kernels: [jax, jax_scalar]
    dtypes: [float64, float32, bfloat16]
    data: smallest < (2.0**-1022 if dtype == "float64" else 2.0**-126)
    findings: [inaccurate, non_finite]
    subjects: [out]
    ceiling: 1e17
    sometimes: true
    versions: ">=0.10"
    cause: >-
      The C library's pow runs with subnormals flushed, and then gives one result for every subnormal base: in float32,
      that of 2 ** -150.
    repro: |
      import jax.numpy as jnp
      import numpy as np
      found = jnp.power(np.float32(1e-39), np.float32(-0.5))
      assert jnp.isinf(found) or abs(found / 3.1623e19 - 1) < 0.01

  remainder-subnormal-keeps-sign:
    ops: [remainder]
    dtypes: [float64, float32, bfloat16]
    data: smallest < (2.0**-960 if dtype == "float64" else 2.0**-100)
    findings: [inaccurate]
    subjects: [out]
    ceiling: 1e8
    sometimes: true
    versions: ">=0.10"
    cause: >-
      A subnormal remainder of the wrong sign is taken for 0, so y is not added to it.
    repro: |
      import jax.numpy as jnp
      import numpy as np
      assert jnp.remainder(np.float32(-2.001e-36), np.float32(2e-36)) > 1e-36

  scatter-float16-partial-overflow:
    ops: [scatter_nd_add, segment_sum]
    dtypes: [float16]
    where: values in ("ladder", "scattered")
    findings: [non_finite]
    subjects: [out]
    sometimes: true
    versions: ">=0.10"
    cause: >-
      A partial sum in float16 can overflow where the total fits.
    repro: |
      import jax
      import jax.numpy as jnp
      assert jnp.isfinite(jax.ops.segment_sum(jnp.array([6e4, 6e4, -6e4], "float16"), jnp.zeros(3, int)))[0]

  scatter-nd-add-sums-in-16-bits:
    ops: [scatter_nd_add]
    dtypes: [float16, bfloat16]
    where: index.size > R
    findings: [inaccurate, bias, scale]
    subjects: [out]
    ceiling: 8000
    sometimes: true
    versions: ">=0.10"
    cause: >-
      A scatter adds each repeat of an index into the 16-bit result, with a rounding every time.
    repro: |
      import jax.numpy as jnp
      assert jnp.zeros(1, "bfloat16").at[jnp.zeros(1000, int)].add(1)[0] == 1000

  segment-sum-in-16-bits:
    ops: [segment_sum]
    dtypes: [float16, bfloat16]
    where: N > 2
    findings: [inaccurate, bias, scale]
    subjects: [out]
    ceiling: 8000
    sometimes: true
    versions: ">=0.10"
    cause: >-
      A scatter adds each repeat of an index into the 16-bit result, with a rounding every time.
    repro: |
      import jax
      import jax.numpy as jnp
      assert jax.ops.segment_sum(jnp.ones(1000, "bfloat16"), jnp.zeros(1000, int))[0] == 1000

  sigmoid-16-bit-steps:
    ops: [sigmoid]
    dtypes: [float16, bfloat16]
    findings: [inaccurate, bias, scale]
    subjects: [out, grad_x, grad2_x, grad2_out]
    ceiling: 600
    versions: ">=0.10"
    cause: >-
      JAX lowers it to 1 / (1 + exp(-x)) in the 16-bit type. Each step rounds, and float16's exp overflows while the
      result is still a subnormal.
    repro: |
      import jax
      import jax.numpy as jnp
      assert jax.nn.sigmoid(jnp.float16(-12)) > 0  # 6.1e-6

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

  take-along-axis-gradient-sums-in-16-bits:
    ops: [take_along_axis]
    dtypes: [float16, bfloat16]
    where: grad and indices.size > 4 * x.size
    findings: [inaccurate]
    subjects: [grad_x, grad2_x]
    ceiling: 700
    sometimes: true
    versions: ">=0.10"
    cause: >-
      The backward is a scatter, which adds each repeat of an index into a 16-bit gradient.
    repro: |
      import jax
      import jax.numpy as jnp
      index, x = jnp.zeros(1000, int), jnp.ones(1, "bfloat16")
      assert jax.grad(lambda x: jnp.take_along_axis(x, index, 0).sum())(x)[0] == 1000

  unary-16-bit-steps:
    ops: [acos, acosh, asin, asinh, atanh, expm1, i0, i1, log10, log1p, log2, tan, tanh]
    dtypes: [float16, bfloat16]
    findings: [inaccurate, bias, scale]
    subjects: [out, grad_x, grad2_x, grad2_out]
    ceiling: 8
    sometimes: true
    versions: ">=0.10"
    cause: >-
      These, or for tanh its derivative, are expanded into simpler ops in the 16-bit type, with a rounding after each.
      So are float16's tan and log1p, but only without XLA's fusion emitters and optimiser.
    repro: |
      import jax
      import jax.numpy as jnp
      jax.config.update("jax_enable_x64", True)
      x = jnp.linspace(1.1, 4, 2000, dtype="float16")
      exact = jnp.log2(x.astype("float64"))
      assert (abs(jnp.log2(x) - exact) <= abs(jnp.spacing(exact.astype("float16")))).all()

  unary-float16-gradient-overflows-early:
    ops: [atanh, digamma, log1p, reciprocal, rsqrt, tan]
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

  unary-float16-square-overflows:
    ops: [acosh, asinh, log, log10, log1p, log2, reciprocal]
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

  unique-subnormals-are-zeros:
    ops: [mode, nonzero, unique, unique_with_index]
    dtypes: [float64, float32, bfloat16]
    data: smallest < (2.0**-1022 if dtype == "float64" else 2.0**-126)
    findings: [shape, inaccurate]
    ceiling: 2000
    versions: ">=0.10"
    sometimes: true
    cause: >-
      XLA compares subnormals as zeros, which here changes counts and shapes.
    repro: |
      import jax.numpy as jnp
      import numpy as np
      assert jnp.argwhere(np.array([1e-40], "float32")).shape == (1, 1)

  eigvals-not-scaled-back:
    ops: [eigvals]
    where: values in ("subnormal", "ladder", "scattered")
    findings: [inaccurate]
    subjects: [out]
    ceiling: 1e24
    sometimes: true
    versions: ">=0.10"
    cause: >-
      The LAPACK of SciPy 1.17, which JAX calls, scales a matrix with entries below 1e-12 or above 1e12 (in float32) and
      never scales the eigenvalues back. That of SciPy 1.18 does.
    repro: |
      import jax.numpy as jnp
      assert abs(jnp.linalg.eigvals(jnp.array([[1e-20, 0], [0, 2e-20]]))).max() < 3e-20

  attention-saturated-second-derivative:
    ops: [attention]
    dtypes: [float32]
    checks: [double_gradient]
    where: values == "x300"
    findings: [inaccurate]
    subjects: [grad2_query, grad2_key]
    ceiling: 8
    sometimes: true
    versions: ">=0.10"
    cause: >-
      Where one key has all the weight, terms as large as key * key * value cancel. They do so exactly op by op, but
      under jit their rounding is left.
    repro: |
      import jax
      import numpy as np
      query, key, value, upstream, tangent = np.random.default_rng(0).standard_normal((5, 1, 3, 2, 8)).astype("float32")
      first = jax.grad(lambda query: (jax.nn.dot_product_attention(query, key * 300, value * 300) * upstream).sum())
      assert abs(jax.jit(jax.grad(lambda query: (first(query) * tangent).sum()))(query * 300)).max() < 0.01

  std-gradient-of-rounding-noise:
    ops: [std]
    where: grad and values == "constant"
    findings: [inaccurate]
    subjects: [grad_x]
    ceiling: 1e8
    sometimes: true
    versions: ">=0.10,<0.11.1"
    cause: >-
      On a constant slice the deviations are the mean's rounding error. Without XLA's fusion emitters and optimiser
      their share of the gradient no longer cancels.
    repro: |
      import os
      os.environ["XLA_FLAGS"] = "--xla_backend_optimization_level=0"
      os.environ["XLA_FLAGS"] += " --xla_backend_extra_options=xla_cpu_disable_new_fusion_emitters=true"
      import jax
      import jax.numpy as jnp
      assert abs(jax.jit(jax.grad(jnp.std))(jnp.full(19, 0.1)).sum()) < 1e-3

  divide-by-rounded-reciprocal:
    ops: [divide]
    dtypes: [float16]
    where: x.shape != y.shape
    findings: [inaccurate]
    subjects: [out]
    ceiling: 2
    sometimes: true
    versions: ">=0.10"
    cause: XLA turns a division by a broadcast operand into a product with its reciprocal, rounded to float16.
    repro: |
      import jax
      import jax.numpy as jnp
      x, y = jnp.full((3, 2), 0.4436, "float16"), jnp.full((3, 1), 1.816, "float16")
      assert abs(float(jax.jit(jnp.divide)(x, y)[0, 0]) - 0.24422) < 1.3e-4

  rsqrt-rounds-twice:
    ops: [rsqrt]
    dtypes: [float16]
    findings: [inaccurate]
    subjects: [out]
    ceiling: 2
    sometimes: true
    versions: ">=0.10,<0.11.1"
    cause: Without XLA's fusion emitters and optimiser, the root is rounded to float16 before it is inverted.
    repro: |
      import os
      os.environ["XLA_FLAGS"] = "--xla_backend_optimization_level=0"
      os.environ["XLA_FLAGS"] += " --xla_backend_extra_options=xla_cpu_disable_new_fusion_emitters=true"
      import jax
      import jax.numpy as jnp
      assert abs(float(jax.lax.rsqrt(jnp.float16(0.2861))) - 1.86946) < 1e-3

  sinc-16-bit-gradient-near-zero:
    ops: [sinc]
    dtypes: [float16, bfloat16]
    where: grad
    data: abs(x) < 1
    findings: [inaccurate, non_finite]
    subjects: [grad_x, grad2_x, grad2_out]
    ceiling: 2e11
    versions: ">=0.10,<0.11.2"
    cause: Autodiff differentiates the quotient, whose two terms cancel for a small x, and overflow in float16.
    repro: |
      import jax
      import jax.numpy as jnp
      assert jnp.isfinite(jax.grad(jnp.sinc)(jnp.float16(1e-3)))

  cast-integer-to-float8-rounds-twice:
    ops: [cast]
    dtypes: [int64, int32]
    where: to == "float8_e5m2"
    findings: [inaccurate]
    subjects: [out]
    ceiling: 2
    sometimes: true
    versions: ">=0.10,<0.11.1"
    cause: Without XLA's fusion emitters and optimiser, an integer goes to float8 by way of float16.
    repro: |
      import os
      os.environ["XLA_FLAGS"] = "--xla_backend_optimization_level=0"
      os.environ["XLA_FLAGS"] += " --xla_backend_extra_options=xla_cpu_disable_new_fusion_emitters=true"
      import jax.numpy as jnp
      assert float(jnp.array([4609]).astype("float8_e5m2")[0]) == 5120

  norm-complex-extreme-gradient-lost:
    ops: [vector_norm]
    dtypes: [complex64]
    where: grad and abs(p) == inf
    findings: [inaccurate]
    subjects: [grad_x]
    ceiling: 1e6
    sometimes: true
    versions: ">=0.10,<0.11.1"
    cause: >-
      The backward looks for the modulus that equals the result. Without XLA's fusion emitters and optimiser it may
      find none.
    repro: |
      import os
      os.environ["XLA_FLAGS"] = "--xla_backend_optimization_level=0"
      os.environ["XLA_FLAGS"] += " --xla_backend_extra_options=xla_cpu_disable_new_fusion_emitters=true"
      import jax
      import jax.numpy as jnp
      x = jnp.array([0.000100708356 + 9.760756e-05j, 1], "complex64")
      assert jax.jit(jax.grad(lambda x: jnp.linalg.vector_norm(x, ord=-jnp.inf)))(x)[0] != 0

  cast-496-to-float8-gives-zero:
    ops: [cast]
    where: to == "float8_e4m3fn" and values in ("x300", "ladder", "scattered", "wide_range")
    findings: [non_finite]
    subjects: [out]
    sometimes: true
    versions: ">=0.10,<0.11.1"
    cause: Without XLA's fusion emitters and optimiser, 496, the tie above the NaN code, becomes -0.
    repro: |
      import os
      os.environ["XLA_FLAGS"] = "--xla_backend_optimization_level=0"
      os.environ["XLA_FLAGS"] += " --xla_backend_extra_options=xla_cpu_disable_new_fusion_emitters=true"
      import jax.numpy as jnp
      assert jnp.isnan(jnp.bfloat16([496]).astype("float8_e4m3fn"))

  tanh-stops-short-of-one:
    ops: [tanh]
    dtypes: [float32]
    where: grad == 2 and values in ("x8", "dense")
    findings: [inaccurate]
    subjects: [grad2_x]
    ceiling: 4
    sometimes: true
    versions: ">=0.10,<0.11.1"
    cause: >-
      XLA clamps x where its approximation gives exactly 1 with fused multiply-adds. Without the fusion emitters and
      optimiser it gives 0.9999998 from there up to 20, and so keeps a slope.
    repro: |
      import os
      os.environ["XLA_FLAGS"] = "--xla_backend_optimization_level=0"
      os.environ["XLA_FLAGS"] += " --xla_backend_extra_options=xla_cpu_disable_new_fusion_emitters=true"
      import jax.numpy as jnp
      assert jnp.tanh(jnp.float32([19.98])) == 1
