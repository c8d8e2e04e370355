version: 1
issues:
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
