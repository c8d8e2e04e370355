inputs:
  x: {shape: any}
dtypes: [float64, float32, float16, bfloat16]
reference: np.log1p(x)
tolerance: {keeps: [limits]}
grad: [x]
kernels:
  torch: torch.log1p(x)
  paddle:
    forward: paddle.log1p(x)
    double_backward: none
  jax: jax.numpy.log1p(x)
