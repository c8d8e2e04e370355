version: 1
issues:
  min-drops-nan:
    ops: [min, max]
    where: x.size >= 4096 and (values.startswith("nan_") or values == "pairs")
    findings: [non_finite]
    subjects: [out]
    sometimes: true
    versions: ">=0.10"
    cause: >-
      From 4,096 elements on, XLA reduces with a vector minimum or maximum that loses NaN.
    repro: |
      import jax.numpy as jnp
      assert jnp.isnan(jnp.ones((2, 4099)).at[1, -1].set(jnp.nan).min(-1)[1])

  unique-subnormals-are-zeros:
    ops: [mode, nonzero, unique]
    dtypes: [float64, float32, bfloat16]
    where: values == "subnormal"
    findings: [shape, inaccurate]
    ceiling: 200
    sometimes: true
    versions: ">=0.10"
    cause: >-
      XLA compares subnormals as zeros, which here changes counts and shapes.
    repro: |
      import jax.numpy as jnp
      import numpy as np
      assert jnp.argwhere(np.array([1e-40], "float32")).shape == (1, 1)

  norm-complex-extreme-gradient-infinite:
    ops: [vector_norm]
    dtypes: [complex64]
    where: grad and abs(p) == inf
    findings: [non_finite]
    subjects: [grad_x, grad2_x, grad2_out]
    sometimes: true
    versions: ">=0.10"
    cause: >-
      Seen on 0.11, and not confirmed: the backward divides by the number of moduli equal to the result, which is 0 if
      XLA works them out again with other roundings.
    repro: |
      import jax
      import jax.numpy as jnp
      import numpy as np
      x = (np.random.default_rng(0).standard_normal((700, 19, 2)) @ [1e-3, 1e-3j]).astype("complex64")
      gradient = jax.jit(jax.grad(lambda x: jnp.linalg.vector_norm(x, ord=-np.inf, axis=-1, keepdims=True).sum()))(x)
      assert jnp.isfinite(gradient).all()
