inputs:
  x: {shape: any}
dtypes: [float64, float32, float16, bfloat16, int64]
reference: reference.special.to_integer(np.trunc, x)
tolerance: {accuracy: exact, keeps: [signed_zero]}
grad: [x]
kernels:
  torch: torch.trunc(x)
  paddle:
    forward: paddle.trunc(x)
    double_backward: none
  jax: jax.numpy.trunc(x)
