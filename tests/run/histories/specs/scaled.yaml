inputs:
  x: {shape: [M, N]}
  w: {shape: [N]}
attrs:
  scale: [1.0, 0.5]
dtypes: [float32]
reference: x * w * scale
grad: [x]
