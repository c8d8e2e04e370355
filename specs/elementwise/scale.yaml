inputs:
  x: {shape: any}
attrs:
  scale: [-3, 1, 0.1]
  bias: [0, 2, -0.7]
  bias_after_scale: [true, false]
requires: reference.creation.holds(dtype, scale, bias)
dtypes: [float64, float32, float16, bfloat16, int64, int32]
reference: reference.elementwise.scale(x, scale, bias, bias_after_scale)
tolerance: {keeps: [limits]}
grad: [x]
kernels:
  torch: bindings.torch.elementwise.scale(x, scale, bias, bias_after_scale)
  paddle: paddle.scale(x, scale, bias, bias_after_scale)
