aliases: [custom_relu]
inputs:
  x: {shape: any}
dtypes: [float64, float32, float16, bfloat16]
reference: np.maximum(x, 0)
tolerance: exact
grad: [x]
kernels:
  torch: torch.relu(x)
  paddle: paddle.nn.functional.relu(x)
  jax: jax.nn.relu(x)
