dims:
  M: {max: 131}
  N: {max: 67}
alone: {M: 577, N: 577}
inputs:
  x: {shape: [[..., M, N], [..., N, N]], make: reference.matrices.eliminable(rng, x)}
dtypes: [float64, float32, complex64]
reference: reference.decompositions.lu_no_pivot(x)
grad: [x]
kernels:
  torch: bindings.torch.linalg.lu_no_pivot(x)
  paddle:
    forward: paddle.linalg.lu(x, pivot=false)[0]
    double_backward: none
    device: cuda
