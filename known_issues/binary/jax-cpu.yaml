version: 1
issues:
  floor-divide-subnormal-remainder:
    ops: [floor_divide]
    dtypes: [float64, float32, bfloat16]
    where: values in ("ladder", "scattered", "subnormal")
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

  meshgrid-flushes-bfloat16:
    ops: [meshgrid]
    dtypes: [bfloat16]
    where: values == "subnormal"
    findings: [inaccurate]
    ceiling: 300
    sometimes: true
    versions: ">=0.11"
    cause: >-
      A bfloat16 subnormal can come out as 0, presumably because the broadcast is widened to float32 and back.
    repro: |
      import jax
      import jax.numpy as jnp
      import numpy as np
      x = jnp.asarray(np.full(3, 1e-39).astype(jnp.bfloat16))
      assert np.asarray(jax.jit(lambda x: jnp.meshgrid(x, jnp.ones(67, x.dtype), indexing="ij"))(x)[0]).astype(float).all()

  nextafter-between-subnormals:
    ops: [nextafter]
    dtypes: [float64, float32, bfloat16]
    where: values == "subnormal"
    findings: [inaccurate, zero_sign]
    ceiling: 2e16
    versions: ">=0.10"
    cause: >-
      Two subnormals compare equal, so the result is y.
    repro: |
      import jax.numpy as jnp
      import numpy as np
      assert np.asarray(jnp.nextafter(np.float32(1e-40), np.float32(-1e-39))) > 0

  pow-of-subnormals:
    ops: [pow]
    dtypes: [float64, float32, bfloat16]
    where: values == "subnormal"
    findings: [inaccurate, non_finite]
    subjects: [out]
    ceiling: 1e17
    sometimes: true
    versions: ">=0.10"
    cause: >-
      The C library's pow runs with subnormals flushed, which it does not expect, and takes such a base for a far
      smaller number.
    repro: |
      import jax.numpy as jnp
      import numpy as np
      found = jnp.power(np.float32(1e-39), np.float32(-0.5))
      assert jnp.isinf(found) or abs(found / 3.1623e19 - 1) < 0.01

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
