dims:                             # the reference holds M * N * K differences
  M: {max: 1031}
  N: {max: 1031}
inputs:
  x: {shape: [..., M, K], broadcast: true}
  y: {shape: [..., N, K], broadcast: true}
attrs:
  p: [2.0, 1.0, 1.5, 0.5, 0.0, inf]
  compute_mode: [use_mm_for_euclid_dist_if_necessary, donot_use_mm_for_euclid_dist]
dtypes: [float64, float32]
reference: reference.linalg.cdist(x, y, p)
cases:                            # the differences have one more axis, which may pass a framework's limit
  - {x: [1, 2, 1, 1, 1, 2, 3, 4], y: [1, 2, 1, 1, 1, 2, 5, 4]}
grad: [x, y]
kernels:
  torch:
    forward: torch.cdist(x, y, p, compute_mode)
    double_backward: none
  paddle:
    forward: paddle.cdist(x, y, p, compute_mode)
    double_backward: none
