dims:
  N: {max: 2048}
alone: {N: 577}
inputs: {}
attrs:
  n: {values: "[N]"}
dtypes: [int64, int32, float64, float32, float16, bfloat16]
outputs:
  out:
    cdf: reference.random.permutation_cdf(out, drawn_out)
    invariant: np.sort(out)
reference: rng.permutation(n).astype(float if "float" in dtype else int)
requires: n <= 256 or "int" in dtype   # bfloat16 cannot count further
tolerance: exact
kernels:
  torch: torch.randperm(n, dtype=dtype, device=device)
  paddle: paddle.randperm(n, dtype)
  jax: jax.random.permutation(bindings.jax.random.fresh_key(), jax.numpy.arange(n, dtype=dtype))
