version: 1
issues:
  attention-float32-softmax:
    ops: [attention]
    dtypes: [float64]
    findings: [inaccurate]
    ceiling: 1e15
    versions: ">=0.10"
    cause: >-
      The logits are cast to float32 for the softmax, whatever the inputs' type.
    repro: |
      import math
      import jax
      import jax.numpy as jnp
      jax.config.update("jax_enable_x64", True)
      x = jnp.array([0.0, 1.0]).reshape(1, 2, 1, 1)
      assert abs(jax.nn.dot_product_attention(x, x, x)[0, 1].item() - 1 / (1 + math.exp(-1))) < 1e-14

  attention-float32-softmax-range:
    ops: [attention]
    dtypes: [float64]
    where: values in ("ladder", "scattered", "dyadic", "ties", "zeros", "x8", "x300", "dense")
    findings: [inaccurate, non_finite]
    ceiling: 1e300
    sometimes: true
    versions: ">=0.10"
    cause: >-
      In that float32 softmax, a logit past 3e38 overflows and gives NaN, and a weight below 1e-38 is lost.
    repro: |
      import jax
      import jax.numpy as jnp
      jax.config.update("jax_enable_x64", True)
      x = jnp.full((1, 1, 1, 1), 1e20)
      assert jax.nn.dot_product_attention(x, x, x).item() == 1e20

  attention-fully-masked-rows:
    ops: [attention]
    where: MASK == 3 and not omitted
    findings: [inaccurate]
    ceiling: 1e300
    versions: ">=0.10"
    cause: >-
      Masked logits become a large finite number, so a query that sees no key gives the mean of all the values.
    repro: |
      import jax
      import jax.numpy as jnp
      x = jnp.ones((1, 2, 1, 4))
      assert (jax.nn.dot_product_attention(x, x, x, mask=jnp.zeros((2, 2), bool)) == 0).all()

  attention-no-heads:
    ops: [attention]
    where: H == 0
    findings: [raised]
    error: ZeroDivisionError
    versions: ">=0.10"
    cause: >-
      The check of the head counts takes one modulo the other.
    repro: |
      import jax
      import jax.numpy as jnp
      x = jnp.ones((1, 3, 0, 8))
      jax.nn.dot_product_attention(x, x, x)

  attention-rounded-weights:
    ops: [attention]
    dtypes: [float16, bfloat16]
    where: values in ("small", "constant", "all_zero")
    findings: [bias]
    subjects: [out]
    ceiling: 8
    sometimes: true
    versions: ">=0.10"
    cause: >-
      The weights are rounded to 16 bits after they are normalised. Equal ones all round the same way, and no longer
      add up to 1.
    repro: |
      import jax
      import jax.numpy as jnp
      zeros, value = jnp.zeros((1, 3, 1, 1), "bfloat16"), jnp.full((1, 3, 1, 1), 255.0, "bfloat16")
      value = value.at[0, 2].set(254.0).at[0, 1].set(254.0)
      assert jax.nn.dot_product_attention(zeros, zeros, value)[0, 0].item() == 254  # 254.33

  einsum-sums-in-16-bits:
    ops: [einsum]
    dtypes: [float16, bfloat16]
    where: equation in ("bmk->kb", "kk", "mk,kn->n", "mk,kn,nb->mb")
    findings: [inaccurate, bias]
    subjects: [out]
    ceiling: 300
    sometimes: true
    versions: ">=0.10"
    cause: >-
      An index that only one operand has is summed in the storage type, where jnp.sum would use float32. Intermediate
      results are stored in it too.
    repro: |
      import jax.numpy as jnp
      assert jnp.einsum("mk->k", jnp.array([[256.0], [1.0], [1.0]], "bfloat16")).item() == 258

  matmul-broadcast-gradient-in-16-bits:
    ops: [matmul]
    dtypes: [float16, bfloat16]
    where: grad and x.shape[:-2] != y.shape[:-2]
    findings: [inaccurate]
    subjects: [grad_x, grad_y, grad2_x, grad2_y]
    ceiling: 100
    sometimes: true
    versions: ">=0.10"
    cause: >-
      The gradient of a broadcast operand can be summed over the batch in the storage type.
    repro: |
      import jax
      import jax.numpy as jnp
      x = jnp.ones((2, 1000, 1, 1), "bfloat16").at[:, 0].set(256.0)
      gradient = jax.grad(lambda y: (x @ y).sum())(jnp.ones((2, 1, 1, 1), "bfloat16"))
      assert (gradient == 1256).all()  # 1255, rounded
