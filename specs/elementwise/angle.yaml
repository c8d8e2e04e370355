inputs:
  x: {shape: any}
dtypes: [float64, float32, float16, bfloat16, complex128, complex64]
outputs:
  out:                            # a real -0 is 0 to torch and Paddle, and pi to NumPy and JAX
    ignore: np.isrealobj(x) & (x == 0) & np.signbit(x.real)
reference: reference.special.angle(x)
tolerance: {keeps: [limits]}
grad: [x]
kernels:
  torch: torch.angle(x)
  paddle:
    forward: paddle.angle(x)
    double_backward: none
  jax: jax.numpy.angle(x)
