version: 1
issues:
  gather-gradient-sums-in-16-bits:
    ops: [gather]
    dtypes: [float16, bfloat16]
    where: grad and index.size > 4 * length(x, axis)
    findings: [inaccurate]
    subjects: [grad_x, grad2_x]
    ceiling: 700
    sometimes: true
    versions: ">=0.10"
    cause: >-
      The backward is a scatter, which adds each repeat of an index into a 16-bit gradient.
    repro: |
      import jax
      import jax.numpy as jnp
      index, x = jnp.zeros(1000, int), jnp.ones(1, "bfloat16")
      assert jax.grad(lambda x: jnp.take(x, index).sum())(x)[0] == 1000

  gather-nd-gradient-sums-in-16-bits:
    ops: [gather_nd]
    dtypes: [float16, bfloat16]
    where: grad and index.size > 4 * R * length(x, tuple(range(R)))
    findings: [inaccurate]
    subjects: [grad_x, grad2_x]
    ceiling: 700
    sometimes: true
    versions: ">=0.10"
    cause: >-
      The backward is a scatter, which adds each repeat of an index into a 16-bit gradient.
    repro: |
      import jax
      import jax.numpy as jnp
      index, x = jnp.zeros(1000, int), jnp.ones(1, "bfloat16")
      assert jax.grad(lambda x: x[index].sum())(x)[0] == 1000

  take-along-axis-gradient-sums-in-16-bits:
    ops: [take_along_axis]
    dtypes: [float16, bfloat16]
    where: grad and indices.size > 4 * x.size
    findings: [inaccurate]
    subjects: [grad_x, grad2_x]
    ceiling: 700
    sometimes: true
    versions: ">=0.10"
    cause: >-
      The backward is a scatter, which adds each repeat of an index into a 16-bit gradient.
    repro: |
      import jax
      import jax.numpy as jnp
      index, x = jnp.zeros(1000, int), jnp.ones(1, "bfloat16")
      assert jax.grad(lambda x: jnp.take_along_axis(x, index, 0).sum())(x)[0] == 1000

  index-sample-gradient-sums-in-16-bits:
    ops: [index_sample]
    dtypes: [float16, bfloat16]
    where: grad and N > 4 * D
    findings: [inaccurate]
    subjects: [grad_x, grad2_x]
    ceiling: 700
    sometimes: true
    versions: ">=0.10"
    cause: >-
      The backward is a scatter, which adds each repeat of an index into a 16-bit gradient.
    repro: |
      import jax
      import jax.numpy as jnp
      index, x = jnp.zeros(1000, int), jnp.ones(1, "bfloat16")
      assert jax.grad(lambda x: jnp.take_along_axis(x, index, 0).sum())(x)[0] == 1000

  index-put-sums-in-16-bits:
    ops: [index_put]
    dtypes: [float16, bfloat16]
    where: accumulate and indices[0].size > 1
    findings: [inaccurate]
    subjects: [out]
    ceiling: 8000
    sometimes: true
    versions: ">=0.10"
    cause: >-
      A scatter adds each repeat of an index into the 16-bit result, with a rounding every time.
    repro: |
      import jax.numpy as jnp
      assert jnp.zeros(1, "bfloat16").at[jnp.zeros(1000, int)].add(1)[0] == 1000

  scatter-nd-add-sums-in-16-bits:
    ops: [scatter_nd_add]
    dtypes: [float16, bfloat16]
    where: index.size > R
    findings: [inaccurate, bias, scale]
    subjects: [out]
    ceiling: 8000
    sometimes: true
    versions: ">=0.10"
    cause: >-
      A scatter adds each repeat of an index into the 16-bit result, with a rounding every time.
    repro: |
      import jax.numpy as jnp
      assert jnp.zeros(1, "bfloat16").at[jnp.zeros(1000, int)].add(1)[0] == 1000

  segment-sum-in-16-bits:
    ops: [segment_sum]
    dtypes: [float16, bfloat16]
    where: N > 2
    findings: [inaccurate, bias, scale]
    subjects: [out]
    ceiling: 8000
    sometimes: true
    versions: ">=0.10"
    cause: >-
      A scatter adds each repeat of an index into the 16-bit result, with a rounding every time.
    repro: |
      import jax
      import jax.numpy as jnp
      assert jax.ops.segment_sum(jnp.ones(1000, "bfloat16"), jnp.zeros(1000, int))[0] == 1000

  scatter-float16-partial-overflow:
    ops: [scatter_nd_add, segment_sum]
    dtypes: [float16]
    where: values in ("ladder", "scattered")
    findings: [non_finite]
    subjects: [out]
    sometimes: true
    versions: ">=0.10"
    cause: >-
      A partial sum in float16 can overflow where the total fits.
    repro: |
      import jax
      import jax.numpy as jnp
      assert jnp.isfinite(jax.ops.segment_sum(jnp.array([6e4, 6e4, -6e4], "float16"), jnp.zeros(3, int)))[0]

  masked-fill-gradient-sums-in-16-bits:
    ops: [masked_fill]
    dtypes: [float16, bfloat16]
    where: grad and max(x.size, mask.size) > 32
    findings: [inaccurate]
    subjects: [grad_value]
    ceiling: 8
    sometimes: true
    versions: ">=0.10"
    cause: >-
      The backward of a broadcast is a sum in the 16-bit type itself, not in float32 as jnp.sum is.
    repro: |
      import jax
      import jax.numpy as jnp
      upstream = jnp.array([256] + [1] * 30, "bfloat16")
      _, pull_back = jax.vjp(lambda value: jnp.where(upstream > 0, value, upstream), jnp.ones((), "bfloat16"))
      assert pull_back(upstream)[0] == 286
