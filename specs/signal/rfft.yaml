inputs:
  x: {shape: [..., N]}
attrs:
  n: {values: reference.signal.transform_lengths(length(x, axis))}
  axis: {axis_of: x}
  norm: [backward, ortho, forward]
dtypes: [float64, float32]
outputs:
  out: {ignore: reference.signal.spoiled(out, axis)}
reference: np.fft.rfft(x, n, axis, norm)
requires: bool(n or length(x, axis))   # a transform of no points is an error to some, and empty to others
grad: [x]
kernels:
  torch: torch.fft.rfft(x, n, axis, norm)
  paddle:
    forward: paddle.fft.rfft(x, n, axis, norm)
    double_backward: none
  jax: jax.numpy.fft.rfft(x, n, axis, norm)
