version: 1
issues:
  resize-spreads-nan:
    ops: [linear_interp, upsample]
    where: '"nan" in values or "inf" in values or values == "pairs"'
    findings: [non_finite]
    versions: ">=0.10"
    cause: >-
      Each axis is multiplied by a dense matrix of weights, so one NaN or infinity turns the whole image into NaN.
    repro: |
      import jax
      import jax.numpy as jnp
      assert jax.image.resize(jnp.ones(8).at[0].set(jnp.nan), [16], "linear")[-1] == 1

  resize-16-bit-weights:
    ops: [linear_interp, upsample]
    dtypes: [float16, bfloat16]
    findings: [inaccurate, bias]
    subjects: [out]
    ceiling: 500
    versions: ">=0.10"
    cause: >-
      The weights are rounded to the storage type.
    repro: |
      import jax
      import jax.numpy as jnp
      assert abs(jax.image.resize(jnp.array([3, -2], jnp.bfloat16), [10], "linear")[5]) < 1e-5

  unfold-spreads-nan:
    ops: [unfold_im2col]
    where: '"nan" in values or "inf" in values or values == "pairs"'
    findings: [non_finite]
    versions: ">=0.10"
    cause: >-
      Patches are a convolution with an identity, so a NaN or an infinity turns the rest of its window into NaN.
    repro: |
      import jax
      import jax.numpy as jnp
      assert jax.lax.conv_general_dilated_patches(jnp.array([[[1, jnp.inf]]]), [2], [1], "VALID")[0, 0, 0] == 1

  unfold-refuses-no-channels:
    ops: [unfold_im2col]
    where: C == 0
    findings: [raised]
    error: feature_group_count must be a positive integer
    versions: ">=0.10"
    cause: >-
      Patches are a convolution with one group for each channel, and there must be a group.
    repro: |
      import jax
      jax.lax.conv_general_dilated_patches(jax.numpy.ones((1, 0, 2)), [2], [1], "VALID")
