inputs:
  x: {shape: any}
dtypes: [float64, float32, float16, bfloat16]
reference: np.exp2(x)
tolerance: {keeps: [limits]}
grad: [x]
kernels:
  torch: torch.exp2(x)
  jax: jax.numpy.exp2(x)
