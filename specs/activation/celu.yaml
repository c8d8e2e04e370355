inputs:
  x: {shape: any}
attrs:
  alpha: [1.0, 0.3, 2.0]
dtypes: [float64, float32, float16, bfloat16]
reference: reference.activation.celu(x, alpha)
tolerance: {keeps: [limits]}
grad: [x]
kernels:
  torch: torch.nn.functional.celu(x, alpha)
  paddle: paddle.nn.functional.celu(x, alpha)
  jax: jax.nn.celu(x, alpha)
