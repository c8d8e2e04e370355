inputs:
  x: {shape: any}
dtypes: [float64, float32, float16, bfloat16]
reference: np.log10(x)
tolerance: {keeps: [limits]}
grad: [x]
kernels:
  torch: torch.log10(x)
  paddle:
    forward: paddle.log10(x)
    double_backward: none
  jax: jax.numpy.log10(x)
