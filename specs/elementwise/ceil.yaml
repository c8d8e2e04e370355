inputs:
  x: {shape: any}
dtypes: [float64, float32, float16, bfloat16, int64]
reference: reference.special.to_integer(np.ceil, x)
tolerance: {accuracy: exact, keeps: [signed_zero]}
grad: [x]
kernels:
  torch: torch.ceil(x)
  paddle:
    forward: paddle.ceil(x)
    double_backward: none
  jax: jax.numpy.ceil(x)
