inputs:
  x: {shape: any, make: x % (num_classes if num_classes > 0 else 11)}
attrs:
  num_classes: [7, 1, 2, 33, -1]
requires: num_classes > 0 or x.size   # no labels give no count
dtypes: [int64, int32]
outputs:
  out: {dtype: float32}
reference: reference.creation.one_hot(x, num_classes)
tolerance: exact
cases:
  - {x: [37], num_classes: 4099, values: x300}
  - {x: [3], num_classes: 65539, values: negative}
kernels:
  torch: torch.nn.functional.one_hot(x, num_classes).float()
  paddle: paddle.nn.functional.one_hot(x, num_classes)
  jax:
    forward: jax.nn.one_hot(x, num_classes, dtype="float32")
    where: num_classes > 0
