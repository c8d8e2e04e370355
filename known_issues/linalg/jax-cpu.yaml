# What JAX gets wrong on the CPU. Each repro asserts the right behaviour, and so fails today.
version: 1
issues:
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

  expand-flushes-subnormals:
    ops: [expand_as]
    dtypes: [bfloat16]
    where: values == "subnormal"
    findings: [inaccurate]
    subjects: [out]
    ceiling: 260
    sometimes: true
    versions: ">=0.11"
    cause: >-
      A broadcast of bfloat16 flushes its subnormals to zero.
