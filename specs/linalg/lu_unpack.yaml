dims:
  M: {max: 259}
  N: {max: 259}
alone: {M: 577, N: 577}
inputs:
  x: {shape: [[..., M, N], [..., N, N]]}
  pivots: {dtype: int32, make: reference.matrices.pivots(rng, x)}
dtypes: [float64, float32, complex64]
outputs:
  permutation: {grad: false}
  lower:
  upper:
reference: reference.decompositions.lu_unpack(x, pivots)
tolerance: {accuracy: exact, keeps: [limits]}
grad: [x]
kernels:
  torch: torch.lu_unpack(x, pivots)
  paddle:
    forward: paddle.linalg.lu_unpack(x, pivots)
    double_backward: none
