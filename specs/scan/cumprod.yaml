aliases: [paddle.Tensor.cumprod]
inputs:
  x: {shape: any, make: reference.scan.bounded_product(x, axis)}
attrs:
  axis: {axis_of: x, flatten: true}
dtypes: [float64, float32, float16, bfloat16, int64]
reference: reference.scan.cumprod(x, axis)
grad: [x]
kernels:
  torch: torch.cumprod(x, axis)
