inputs:
  x: {shape: [..., M, N]}
  y: {shape: reference.slices.blank(x).diagonal(offset, dim1, dim2).shape}
attrs:
  offset: [0, 1, -1, 2, -4]
  dim1: {axis_of: x, default: 0}
  dim2: {values: reference.slices.other_axes(x, dim1)}
dtypes: [float64, float32, float16, bfloat16, int64]
reference: reference.slices.fill_diagonal_tensor(x, y, offset, dim1, dim2)
tolerance: {accuracy: exact, keeps: [limits]}
grad: [x, y]
kernels:
  torch: torch.diagonal_scatter(x, y, offset, dim1, dim2)
  paddle:
    forward: x.fill_diagonal_tensor(y, offset, dim1, dim2)
    double_backward: none
