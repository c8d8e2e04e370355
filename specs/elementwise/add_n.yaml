inputs:
  inputs: {shape: any, count: [3, 1, 2, 9]}
dtypes: [float64, float32, float16, bfloat16, int64]
reference: sum(inputs)
tolerance: {keeps: [limits]}
grad: [inputs]
kernels:
  torch: bindings.torch.elementwise.add_n(inputs)
  paddle: paddle.add_n(inputs)
