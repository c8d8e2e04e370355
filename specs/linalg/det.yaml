aliases: [determinant]
dims:
  N: {max: 67}
alone: {N: 259}
inputs:
  x: {shape: [..., N, N], make: reference.matrices.of_moderate_volume(x, dtype)}
dtypes: [float64, float32, float16, complex64]
reference: np.linalg.det(x)
grad: [x]
kernels:
  torch: torch.linalg.det(x)
  through_float32:                # the usual way to a float16 determinant
    backend: torch
    forward: torch.linalg.det(x.float()).half()
    dtypes: [float16]
  paddle:
    forward: paddle.linalg.det(x)
    double_backward: none
  jax: jax.numpy.linalg.det(x)
