inputs:
  x: {shape: [..., 2 * N]}
attrs:                            # the defaults are gpt-oss's
  alpha: [1.702, 1.0]
  beta: [1.0, 0.0]
  limit: [7.0, 1.0]               # ordinary values cross the lower, and tied ones lie on it
  interleaved: [true, false]
dtypes: [float32, float16, bfloat16]
reference: reference.fused.clamped_swiglu(x, alpha, beta, limit, interleaved)
cases:                            # on the limit, and past it on either side
  - {x: {values: [[7, 7], [-7, -7], [7.5, 2], [-7.5, 2], [2, 7.5], [2, -7.5]]}}
large:                            # gpt-oss
  - {x: [8192, 5760]}
grad: [x]
kernels:
  torch:
    forward: bindings.torch.fused.clamped_swiglu(x, alpha, beta, limit, interleaved)
    double_backward: none
