inputs:
  x: {shape: any}
attrs:
  perm: {values: reference.shape_arguments.permutations(x.ndim)}
dtypes: [float64, float32, float16, bfloat16, int64, bool]
outputs:
  out: {may_alias: x}
reference: np.transpose(x, perm)
tolerance: {accuracy: exact, keeps: [limits, signed_zero, subnormals]}
cases:                            # a matrix cannot tell a permutation from its inverse
  - {x: [4, 4, 4], perm: [2, 0, 1]}
  - {x: [2, 33, 5, 67], perm: [0, 2, 1, 3]}
  - {x: [2, 67, 5, 33], perm: [0, 2, 3, 1]}
grad: [x]
kernels:
  torch: torch.permute(x, perm)
  paddle: paddle.transpose(x, perm)
  jax: jax.numpy.transpose(x, perm)
