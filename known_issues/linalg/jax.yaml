# What JAX gets wrong on any device. Each repro asserts the right behaviour, and so fails today.
version: 1
issues:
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

  det-no-float16-kernel:
    ops: [det]
    dtypes: [float16]
    where: N not in (2, 3) or grad
    findings: [unsupported]
    versions: ">=0.10"
    cause: >-
      Only sizes 2 and 3 have a closed form, and the LU factorisation takes no float16. From 0.11, the derivative
      factorises at size 3 too.

  det-float16-closed-form:
    ops: [det]
    dtypes: [float16]
    where: N in (2, 3)
    findings: [inaccurate]
    subjects: [out]
    ceiling: 1000
    versions: ">=0.10"
    cause: >-
      The closed form rounds each product to float16 before they cancel.
    repro: |
      import jax.numpy as jnp
      assert jnp.linalg.det(jnp.array([[47, 46], [48, 47]], "float16")) == 1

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
