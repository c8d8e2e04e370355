inputs:
  x: {shape: any}
attrs:
  negative_slope: [0.01, 2.5, -0.5]
dtypes: [float64, float32, float16, bfloat16]
reference: reference.activation.leaky_relu(x, negative_slope)
tolerance: {keeps: [limits]}
grad: [x]
kernels:
  torch: torch.nn.functional.leaky_relu(x, negative_slope)
  paddle: paddle.nn.functional.leaky_relu(x, negative_slope)
  jax: jax.nn.leaky_relu(x, negative_slope)
