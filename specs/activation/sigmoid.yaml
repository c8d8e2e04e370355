inputs:
  x: {shape: any}
dtypes: [float64, float32, float16, bfloat16]
reference: scipy.special.expit(x)
tolerance: {keeps: [limits]}
grad: [x]
kernels:
  torch: torch.sigmoid(x)
  paddle: paddle.nn.functional.sigmoid(x)
  jax: jax.nn.sigmoid(x)
