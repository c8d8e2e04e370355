inputs:
  x: {shape: any}
dtypes: [float64, float32, float16, bfloat16]
reference: scipy.special.erf(x)
reference_grad: grad_out * 2 / np.sqrt(np.pi) * np.exp(-x * x)
tolerance: {keeps: [limits]}
grad: [x]
kernels:
  torch: torch.erf(x)
  paddle:
    forward: paddle.erf(x)
    double_backward: none
  jax: jax.scipy.special.erf(x)
