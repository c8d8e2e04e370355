inputs:
  x: {shape: any}
attrs:
  beta: [1.0, 2.0, 0.25]          # powers of two, so that no rounding decides the side of the threshold
  threshold: [20.0, 4.0, 50.0, 1000.0]
dtypes: [float64, float32, float16, bfloat16]
reference: reference.activation.softplus(x, beta, threshold)
tolerance:
  keeps: [limits]
  grad: {floor: 0}                # the second derivative keeps its tails too
grad: [x]
kernels:
  torch: torch.nn.functional.softplus(x, beta, threshold)
  paddle: paddle.nn.functional.softplus(x, beta, threshold)
  jax: jax.numpy.where(x > threshold, x, jax.nn.softplus(x))
