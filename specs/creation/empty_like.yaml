inputs:
  x: {shape: any}
dtypes: [float64, float32, float16, bfloat16, int64, bool]
outputs:
  out: {invariant: out.size}      # its values are arbitrary
reference: np.zeros_like(x)
kernels:
  torch: torch.empty_like(x)
  paddle: paddle.empty_like(x)
  jax: jax.numpy.empty_like(x)
