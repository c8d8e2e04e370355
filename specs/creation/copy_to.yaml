inputs:
  x: {shape: any}
attrs:
  blocking: [true, false]
dtypes: [float64, float32, float16, bfloat16, int64, bool]
reference: x                      # copied to the host, and back to its device
tolerance: {accuracy: exact, keeps: [limits, signed_zero, subnormals]}
grad: [x]
kernels:
  torch: x.to("cpu", copy=True).to(x.device, non_blocking=not blocking)
  paddle: x.to("cpu", copy=True).to(x.place, blocking=blocking)
