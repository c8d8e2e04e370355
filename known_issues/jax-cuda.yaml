# What JAX gets wrong on a GPU. Each repro asserts the right behaviour, and so fails today.
version: 1
issues:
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
