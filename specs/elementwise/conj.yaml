inputs:
  x: {shape: any}
dtypes: [float64, float32, float16, bfloat16, complex128, complex64]
outputs:
  out: {may_alias: x}
reference: np.conj(x)
tolerance: exact
grad: [x]
kernels:
  torch: torch.conj_physical(x)
  paddle: paddle.conj(x)
  jax: jax.numpy.conj(x)
