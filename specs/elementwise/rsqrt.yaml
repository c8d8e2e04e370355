inputs:
  x: {shape: any}
dtypes: [float64, float32, float16, bfloat16]
reference: 1 / np.sqrt(x)
tolerance: {keeps: [limits]}
grad: [x]
kernels:
  torch: torch.rsqrt(x)
  paddle: paddle.rsqrt(x)
  jax: jax.lax.rsqrt(x)
