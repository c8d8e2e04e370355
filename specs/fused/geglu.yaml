inputs:
  x: {shape: any}
  y: {shape: any}
attrs:
  approximate: ["none", tanh]
dtypes: [float64, float32, float16, bfloat16]
reference: reference.fused.geglu(x, y, approximate)
grad: [x, y]
kernels:
  torch: bindings.torch.fused.geglu(x, y, approximate)
  paddle:
    forward: bindings.paddle.fused.geglu(x, y)
    backward: none
