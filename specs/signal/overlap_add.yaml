inputs:
  x: {shape: [..., L, F]}
attrs:
  hop_length: {values: "reference.signal.hop_lengths(x.shape[1 if axis == 0 else -2])"}
  axis: [-1, 0]
dtypes: [float64, float32, float16, bfloat16, int64]
requires: x.shape[axis] > 0 and x.shape[1 if axis == 0 else -2] > 0   # there are frames, and they hold a hop
reference: reference.signal.overlap_add(x, hop_length, axis)
tolerance: {keeps: [limits]}
grad: [x]
kernels:
  torch: bindings.torch.signal.overlap_add(x, hop_length, axis)
  paddle:
    forward: paddle.signal.overlap_add(x, hop_length, axis)
    double_backward: none
