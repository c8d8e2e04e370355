inputs:
  x:
    count: [2, 1, 3, 11]
    shape:
      - - &first reference.shape_arguments.ragged(2, i, axis == 0)
        - ...
        - reference.shape_arguments.ragged(M, i, axis == -2)
        - &last reference.shape_arguments.ragged(N, i, axis == -1)
      - [*first, *last]
      - ["reference.shape_arguments.ragged(N, i, true)"]
attrs:
  axis: {axis_of: x, default: 0}
dtypes: [float64, float32, float16, bfloat16, int64, bool]
reference: np.concatenate(x, axis)
tolerance: {accuracy: exact, keeps: [limits, signed_zero, subnormals]}
grad: [x]
kernels:
  torch: torch.cat(x, axis)
  paddle: paddle.concat(x, axis)
  jax: jax.numpy.concatenate(x, axis)
