inputs:
  x: {shape: any}
attrs:
  slope: {values: "[1 / 6, 0.2]"}
  offset: [0.5, 0.25]
dtypes: [float64, float32, float16, bfloat16]
reference: np.clip(slope * x + offset, 0, 1)
tolerance: {keeps: [limits]}
grad: [x]
kernels:
  torch:
    forward: torch.nn.functional.hardsigmoid(x)
    double_backward: none
  paddle:
    forward: paddle.nn.functional.hardsigmoid(x, slope, offset)
    double_backward: none
  jax: jax.nn.hard_sigmoid(x)
