aliases: [logsigmoid]
inputs:
  x: {shape: any}
dtypes: [float64, float32, float16, bfloat16]
reference: -np.logaddexp(0, -x)
tolerance: {keeps: [limits]}
grad: [x]
kernels:
  torch: torch.nn.functional.logsigmoid(x)
  paddle:
    forward: paddle.nn.functional.log_sigmoid(x)
    double_backward: none
  jax: jax.nn.log_sigmoid(x)
