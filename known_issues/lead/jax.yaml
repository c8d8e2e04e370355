issues:
  random-bfloat16-seven-bits:
    ops: [exponential, gaussian, uniform_inplace]
    dtypes: [bfloat16]
    checks: [forward]
    findings: [distribution]
    sometimes: true
    versions: ">=0.10"
    cause: >-
      A uniform draw has only as many random bits as the significand, so there are 128 values, and tails are cut off.
      It shows from some 60,000 draws.
    repro: |
      import jax
      assert jax.random.normal(jax.random.key(0), (100_000,), "bfloat16").max() > 3
