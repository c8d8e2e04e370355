dims:
  M: {max: 33}                    # the default takes as many powers
inputs:
  x: {shape: [M]}
attrs:
  n: [None, 1, 2, 5]
  increasing: [false, true]
dtypes: [float64, float32, float16, bfloat16, int64]
reference: reference.creation.vander(x, n, increasing)
tolerance: {keeps: [limits, full_range]}
cases:
  - {M: 4099, n: 3}
  - {M: 131, n: 9, increasing: true}
zero_size:
  - {M: 3, n: 0}
grad: [x]
kernels:
  torch: torch.vander(x, n, increasing)
  paddle:
    forward: paddle.vander(x, n, increasing)
    double_backward: none
  jax: jax.numpy.vander(x, n, increasing)
