inputs:
  x: {shape: any}
  y: {shape: any, broadcast: true, make: reference.comparison.all_but_one_equal(rng, x, y, dtype)}
dtypes: [float64, float32, float16, bfloat16, int64, bool]
reference: np.array_equal(x, y)   # shapes that differ are unequal, even if they broadcast
cases:
  - {x: {values: [[1, 0, 1]]}, y: {values: [1, 0, 1]}}
  - {x: {values: [[1, 1], [1, 1]]}, y: {values: [[1, 1]]}}
  - {x: {values: [[1, 0, 1]]}, y: {values: [[1], [0], [1]]}}
kernels:
  torch: torch.tensor(torch.equal(x, y), device=x.device)
  paddle: paddle.equal_all(x, y)
  jax: jax.numpy.array_equal(x, y)
