aliases: [HardSwish]
inputs:
  x: {shape: any}
dtypes: [float64, float32, float16, bfloat16]
reference: x * np.clip((x + 3) / 6, 0, 1)
grad: [x]
kernels:
  torch: torch.nn.functional.hardswish(x)
  paddle:
    forward: paddle.nn.functional.hardswish(x)
    double_backward: none
  jax: jax.nn.hard_swish(x)
