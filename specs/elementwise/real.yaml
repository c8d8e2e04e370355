aliases: [paddle.Tensor.real]
inputs:
  x: {shape: any}
dtypes: [complex128, complex64, float32]
outputs:
  out: {may_alias: x}
reference: np.real(x)
tolerance: exact
grad: [x]
kernels:
  torch: torch.real(x)
  paddle:
    forward: paddle.real(x)
    double_backward: none
  jax: jax.numpy.real(x)
