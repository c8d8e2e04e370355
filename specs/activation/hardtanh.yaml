inputs:
  x: {shape: any}
attrs:
  min_val: [-1.0, 0.0, -2.5]
  max_val: [1.0, 6.0, 0.5]
dtypes: [float64, float32, float16, bfloat16]
reference: np.clip(x, min_val, max_val)
tolerance: exact
grad: [x]
kernels:
  torch: torch.nn.functional.hardtanh(x, min_val, max_val)
  paddle:
    forward: paddle.nn.functional.hardtanh(x, min_val, max_val)
    double_backward: none
  jax: jax.nn.hard_tanh(x)
