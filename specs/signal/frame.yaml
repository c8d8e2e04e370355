inputs:
  x: {shape: [..., N]}
attrs:
  frame_length: {values: "[max(min(most, length(x, axis)), 1) for most in (3, 1, 16, 65)]"}
  hop_length: [2, 1, 3, 17]
  axis: [-1, 0]
dtypes: [float64, float32, float16, bfloat16, int64]
reference: reference.signal.frame(x, frame_length, hop_length, axis)
raises: frame_length > length(x, axis)
tolerance: {accuracy: exact, keeps: [limits, signed_zero, subnormals]}
grad: [x]
kernels:
  torch: bindings.torch.signal.frame(x, frame_length, hop_length, axis)
  paddle:
    forward: paddle.signal.frame(x, frame_length, hop_length, axis)
    double_backward: none
