aliases: [logsigmoid]
inputs:
  x: {shape: any}
dtypes: [float64, float32, float16, bfloat16]
reference: -np.logaddexp(0, -x)
tolerance: {keeps: [limits]}
grad: [x]
kernels:
  torch: torch.nn.functional.logsigmoid(x)
