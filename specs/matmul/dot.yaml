dims:
  B: [3, 131]
inputs:
  x: {shape: [[K], [B, K]]}       # matrices give one product a row
  y: {shape: x.shape}
dtypes: [float64, float32, float16, bfloat16, complex64, int64]
reference: (x * y).sum(-1)        # neither is conjugated
tolerance: {keeps: [limits]}
zero_size:
  - {x: [0, 3], K: 3}
  - {x: [3, 0], K: 0}
grad: [x, y]
kernels:
  torch: bindings.torch.matmul.dot(x, y)
  paddle:
    forward: paddle.dot(x, y)
    double_backward: none
  jax: bindings.jax.matmul.dot(x, y)
