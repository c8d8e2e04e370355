inputs:
  x: {shape: any}
dtypes: [float64, float32, float16, bfloat16]
reference: 1 / x
tolerance: {keeps: [limits]}
grad: [x]
kernels:
  torch: torch.reciprocal(x)
  paddle:
    forward: paddle.reciprocal(x)
    double_backward: none
  jax: jax.numpy.reciprocal(x)
