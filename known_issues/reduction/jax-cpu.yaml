version: 1
issues:
  min-drops-nan:
    ops: [min]
    dtypes: [float64, float32]
    where: x.size >= 4096 and (values.startswith("nan_") or values == "pairs")
    findings: [non_finite]
    subjects: [out]
    sometimes: true
    versions: ">=0.10"
    cause: >-
      From 4,096 elements on, XLA reduces with a vector minimum that loses NaN.
    repro: |
      import jax.numpy as jnp
      assert jnp.isnan(jnp.ones((2, 4099)).at[1, -1].set(jnp.nan).min(-1)[1])
