dims:
  T: {max: 129}                   # tokens
  S: [4, 2, 3]                    # streams
  D: {max: 1100}
alone: {T: 577, S: 17}
inputs:
  residual: {shape: [T, S, D]}
  x: {shape: [T, D]}
  logits: {shape: [T, S, S], dtype: float32}
  post: {shape: [T, S], dtype: float32, range: [0, 2]}
attrs:
  iterations: [3, 1, 20]          # models use 20, by when the matrix has converged and hides a wrong count or order
  eps: [1e-6, 1e-2]
  transposed: [true, false]       # as in DeepSeek V4, or as in Liger
dtypes: [float32, float16, bfloat16]
outputs:
  out:
  matrix: {dtype: float32}
reference: reference.hyper_connections.hyper_connection_mix(residual, x, logits, post, iterations, eps, transposed)
cases:                            # logits so far apart that 20 iterations do not converge
  - {T: 33, D: 8, iterations: 20, values: x8}
grad: [residual, x, logits, post]
kernels:
  torch:
    forward: >-
      bindings.torch.hyper_connections.hyper_connection_mix(residual, x, logits, post, iterations, eps, transposed)
    double_backward: none
