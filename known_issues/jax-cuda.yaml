# What JAX gets wrong on a GPU. Each repro asserts the right behaviour, and so fails today.
version: 1
issues:
  conv-transpose-dilation-spreads-nan:
    ops: [conv2d_transpose, conv3d_transpose]
    where: np.max(stride) > 1 and np.max(dilation) > 1
    data: np.isfinite(out) & ~np.isfinite(x).all()
    findings: [non_finite]
    subjects: [out]
    sometimes: true
    versions: ">=0.10"
    cause: >-
      With a stride too, the gaps of a dilated filter are multiplied as zeros. A NaN or an infinity then gives NaN in
      outputs that only a gap reaches.
    repro: |
      import jax
      import jax.numpy as jnp
      x, weight, axes = jnp.full((1, 1, 2, 34), jnp.inf), jnp.ones((1, 1, 1, 2)), ("NCHW", "OIHW", "NCHW")
      out = jax.lax.conv_transpose(x, weight, (1, 3), [(0, 0), (3, 3)], (2, 3), axes, transpose_kernel=True)
      assert (out[..., 1::3] == 0).all()

  det-subnormal-pivot:
    ops: [det]
    where: values in ("subnormal", "ladder", "scattered") or (values == "constant" and N > 5)
    findings: [non_finite]
    sometimes: true
    versions: ">=0.10"
    cause: >-
      The LU factorisation multiplies a column by its pivot's reciprocal, which overflows for most subnormals. At
      rank 1, each pivot is the rounding error of the last, and so soon subnormal.
    repro: |
      import jax.numpy as jnp
      assert (jnp.linalg.det(jnp.full((2, 8, 8), 0.4068007, "float32")) == 0).all()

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

  lgamma-gradient-lanczos-error:
    ops: [lgamma]
    dtypes: [float32]
    where: grad
    data: abs(x) < 3
    findings: [inaccurate]
    subjects: [grad_x]
    ceiling: 3
    sometimes: true
    versions: ">=0.10"
    cause: >-
      The gradient is digamma, whose Lanczos terms cancel near its root at 1.46 and leave an error of some 10 epsilons.
    repro: |
      import jax
      import jax.numpy as jnp
      (gradient,) = jax.vjp(jax.lax.lgamma, jnp.float32([1, 1, 1.3604488]))[1](jnp.ones(3))
      assert abs(gradient[2].item() + 0.102731511) <= 7.52e-7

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
