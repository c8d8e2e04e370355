inputs:
  x: {shape: any}
dtypes: [complex128, complex64]
reference: np.expm1(x)
grad: [x]
kernels:
  torch: torch.expm1(x)
  paddle:
    forward: paddle.expm1(x)
    double_backward: none
  jax: jax.numpy.expm1(x)
