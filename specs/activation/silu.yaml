inputs:
  x: {shape: any}
dtypes: [float64, float32, float16, bfloat16]
reference: x * scipy.special.expit(x)
grad: [x]
kernels:
  torch: torch.nn.functional.silu(x)
  paddle: paddle.nn.functional.silu(x)
  jax: jax.nn.silu(x)
