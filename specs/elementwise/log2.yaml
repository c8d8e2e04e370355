inputs:
  x: {shape: any}
dtypes: [float64, float32, float16, bfloat16]
reference: np.log2(x)
tolerance: {keeps: [limits]}
grad: [x]
kernels:
  torch: torch.log2(x)
  paddle:
    forward: paddle.log2(x)
    double_backward: none
  jax: jax.numpy.log2(x)
