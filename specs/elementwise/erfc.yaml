inputs:
  x: {shape: any}
dtypes: [float64, float32, float16, bfloat16]
reference: scipy.special.erfc(x)
reference_grad: grad_out * -2 / np.sqrt(np.pi) * np.exp(-x * x)
tolerance:
  keeps: [limits]
  grad: {floor: 0}
grad: [x]
kernels:
  torch: torch.erfc(x)
  jax: jax.scipy.special.erfc(x)
