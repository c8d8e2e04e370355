# Labels whose dtype may not hold the number of classes.
inputs:
  x: {shape: any, make: x.astype(int) % (num_classes if 0 < num_classes < 128 else 128)}
attrs:
  num_classes: [7, 1, 128, -1]
requires: num_classes > 0 or x.size   # no labels give no count
dtypes: [int8, uint8, int16]
outputs:
  out: {dtype: float32}
reference: reference.creation.one_hot(x, num_classes)
tolerance: exact
cases:
  - {x: [37], num_classes: 300}
  - {x: {values: [0, 127]}, num_classes: -1}
  - {x: [3], num_classes: 65539}
kernels:
  torch: torch.nn.functional.one_hot(x.long(), num_classes).float()   # it takes only int64
  jax:
    forward: jax.nn.one_hot(x, num_classes, dtype="float32")
    where: num_classes > 0
