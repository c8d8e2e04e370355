inputs:
  input: {shape: [[M], [1]]}
  mat: {shape: [M, K]}
  vec: {shape: [K]}
attrs:
  beta: [1.0, 0.0, 1.7]
  alpha: [1.0, -0.3]
dtypes: [float64, float32, float16, bfloat16]
reference: beta * input + alpha * (mat @ vec)
grad: [input, mat, vec]
kernels:
  torch: torch.addmv(input, mat, vec, beta=beta, alpha=alpha)
