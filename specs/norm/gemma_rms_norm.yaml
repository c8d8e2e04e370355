inputs:
  x: {shape: [..., N]}
  weight: {shape: [N]}
attrs:
  eps: [1e-6, 1e-2]
dtypes: [float32, float16, bfloat16]
reference: reference.norm.gemma_rms_norm(x, weight, eps)
cases:                            # a scale of 0, two that 16 bits cannot hold, and one that magnifies an early cast
  - {x: [577, 4], weight: {values: [-1, 0.0038, 0.00048, 0.875]}}
large:                            # Gemma 3 27B
  - {x: [4096, 5376]}
grad: [x, weight]
kernels:
  torch:
    forward: bindings.torch.norm.gemma_rms_norm(x, weight, eps)
    double_backward: none
