inputs:
  x: {shape: any}
attrs:
  axis: {axis_of: x}
dtypes: [float64, float32, float16, bfloat16]
reference: reference.activation.softmax(x, axis)
grad: [x]
kernels:
  torch: torch.softmax(x, axis)
