inputs:
  x: {shape: any}
dtypes: [float64, float32, float16, bfloat16]
reference: scipy.special.erfc(x)
tolerance: {keeps: [limits]}
grad: [x]
kernels:
  torch: torch.erfc(x)
  jax: jax.scipy.special.erfc(x)
