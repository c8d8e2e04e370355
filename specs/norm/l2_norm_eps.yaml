inputs:
  x: {shape: [..., N]}
attrs:
  eps: [1e-6, 2.25]               # the larger shows where eps goes, even in a long row
dtypes: [float32, float16, bfloat16]
reference: reference.norm.l2_norm_eps(x, eps)
cases:                            # a zero row, one about as long as the root of eps, and squares past float16's range
  - {x: {values: [[0, 0, 0], [0.001, -0.0005, 0], [300, -400, 60000]]}}
large:                            # the key heads of Qwen3-Next
  - {x: [8192, 16, 128]}
grad: [x]
kernels:
  torch:
    forward: bindings.torch.norm.l2_norm_eps(x, eps)
    double_backward: none
