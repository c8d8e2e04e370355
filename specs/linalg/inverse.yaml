dims:
  N: {max: 131}
alone: {N: 259}
inputs:
  x: {shape: [..., N, N], make: reference.matrices.invertible(rng, x)}
dtypes: [float64, float32, complex64]
reference: np.linalg.inv(x)
grad: [x]
kernels:
  torch: torch.linalg.inv(x)
  paddle:
    forward: paddle.linalg.inv(x)
    double_backward: none
  jax: jax.numpy.linalg.inv(x)
