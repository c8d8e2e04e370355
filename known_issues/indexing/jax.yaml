version: 1
issues:
  masked-scatter-empty-value:
    ops: [masked_scatter]
    where: value.ndim == 1
    findings: [raised]
    error: Cannot place values from an empty array
    sometimes: true
    versions: ">=0.10"
    cause: >-
      place refuses an empty array of values even where the mask asks for none, which NumPy's takes.
    repro: |
      import jax.numpy as jnp
      jnp.place(jnp.ones(2), jnp.zeros(2, bool), jnp.ones(0), inplace=False)
