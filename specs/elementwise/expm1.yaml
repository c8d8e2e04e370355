inputs:
  x: {shape: any}
dtypes: [float64, float32, float16, bfloat16]
reference: np.expm1(x)
reference_grad: grad_out * np.exp(x)
tolerance:
  keeps: [limits]
  grad: {floor: 0}
grad: [x]
kernels:
  torch: torch.expm1(x)
  paddle:
    forward: paddle.expm1(x)
    double_backward: none
  jax: jax.numpy.expm1(x)
