dims:
  M: {max: 131}
  N: {max: 67}
alone: {M: 577, N: 577}
inputs:
  x: {shape: [[..., M, N], [..., N, N]], make: reference.matrices.finite(x)}
dtypes: [float64, float32, complex64]
outputs:
  packed: {invariant: reference.decompositions.lu_rebuilt(x, packed, pivots), grad: true}
  pivots: {dtype: int32, grad: false, invariant: reference.decompositions.is_pivoted(packed, pivots)}
reference: reference.decompositions.lu(x)
branch: reference.decompositions.lu_branch(x, packed, pivots)
accumulates: min(x.shape[-2:])
tolerance: {normwise: 2}
grad: [x]
kernels:
  torch: torch.linalg.lu_factor_ex(x)[:2]   # lu_factor refuses a singular matrix
  paddle:
    forward: paddle.linalg.lu(x)
    double_backward: none
  jax: bindings.jax.linalg.lu(x)
