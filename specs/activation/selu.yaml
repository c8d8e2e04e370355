inputs:
  x: {shape: any}
attrs:
  scale: [1.0507009873554805, 2.0]
  alpha: [1.6732632423543772, 0.5]
dtypes: [float64, float32, float16, bfloat16]
reference: scale * reference.activation.elu(x, alpha)
tolerance: {keeps: [limits]}
grad: [x]
kernels:
  torch: torch.nn.functional.selu(x)
  paddle:
    forward: paddle.nn.functional.selu(x, scale, alpha)
    double_backward: none
  jax: jax.nn.selu(x)
