dims:
  G: [3, 1, 8]                    # groups
  T: {max: 300}
  SPARE: [0, 3, 70]               # rows after the last offset
  K: {max: 1100}
  N: {max: 300}
alone: {G: 577, N: 577}
inputs:
  offsets: {shape: [G + 1], holds: offsets(T)}
  x: {shape: [T + SPARE, K], make: "reference.moe.unread_from(T, x)"}
  weight: {shape: [G, N, K]}
dtypes: [float32, float16, bfloat16]
outputs:
  out: {ignore: "reference.moe.rows_from(offsets[-1], out)"}
reference: reference.moe.grouped_gemm(x, weight, offsets)
cases:
  - {G: 8, T: 5, K: 16, N: 16}    # more groups than rows
  - {G: 3, T: 577, K: 16, N: 16}  # groups of several tiles
grad: [x, weight]
kernels:
  torch:
    forward: bindings.torch.moe.grouped_gemm(x, weight, offsets)
    double_backward: none
