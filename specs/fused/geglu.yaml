inputs:
  x: {shape: any}
  y: {shape: any}
attrs:
  approximate: ["none", tanh]
dtypes: [float64, float32, float16, bfloat16]
reference: reference.fused.geglu(x, y, approximate)
tolerance:
  floor: np.clip(-x, 0, 6) * y    # 1 + erf cancels on the negative side, and x and y multiply what is left
  grad:                           # likewise 1 - tanh**2, which y multiplies
    floor: 6 * np.fmax(np.abs(y), 1)
grad: [x, y]
kernels:
  torch: bindings.torch.fused.geglu(x, y, approximate)
  paddle:
    forward: bindings.paddle.fused.geglu(x, y)
    backward: none
