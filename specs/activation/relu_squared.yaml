inputs:
  x: {shape: any}
dtypes: [float32, float16, bfloat16]
reference: np.square(np.maximum(x, 0))   # a NaN stays
cases:                            # float16 overflows from 256 on, but not for a negative number
  - {x: {values: [255, 255.875, 256, 300, -256, -60000]}}
grad: [x]
kernels:
  torch:
    forward: torch.relu(x).square()
    double_backward: none
