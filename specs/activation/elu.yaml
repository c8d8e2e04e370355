inputs:
  x: {shape: any}
attrs:
  alpha: [1.0, 0.3, -1.5]
dtypes: [float64, float32, float16, bfloat16]
reference: reference.activation.elu(x, alpha)
tolerance: {keeps: [limits]}
grad: [x]
kernels:
  torch: torch.nn.functional.elu(x, alpha)
  paddle: paddle.nn.functional.elu(x, alpha)
  jax: jax.nn.elu(x, alpha)
