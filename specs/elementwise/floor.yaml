inputs:
  x: {shape: any}
dtypes: [float64, float32, float16, bfloat16, int64]
reference: reference.special.to_integer(np.floor, x)
tolerance: {accuracy: exact, keeps: [signed_zero]}
grad: [x]
kernels:
  torch: torch.floor(x)
  paddle:
    forward: paddle.floor(x)
    double_backward: none
  jax: jax.numpy.floor(x)
