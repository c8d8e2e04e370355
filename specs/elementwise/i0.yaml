inputs:
  x: {shape: any}
dtypes: [float64, float32, float16, bfloat16]
reference: reference.special.i0(x)
grad: [x]
kernels:
  torch: torch.i0(x)
  paddle:
    forward: paddle.i0(x)
    double_backward: none
  jax: jax.numpy.i0(x)
