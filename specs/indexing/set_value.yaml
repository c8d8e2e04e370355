dims:
  advanced: [0, 1]                # whether the key holds lists
  narrow: [0, 1, 2, 3]            # how the value is broadcast
inputs:
  x: {shape: [..., D]}
  value: {shape: "reference.indexing.narrowed(reference.slices.blank(x)[key].shape, narrow)"}
attrs:
  key: {values: reference.slices.keys(x, advanced)}
dtypes: [float64, float32, float16, bfloat16, int64]
outputs:
  out: {in_place: x}
reference: reference.slices.set_value(x, value, key)
tolerance: {accuracy: exact, keeps: [limits]}
grad: [x, value]
kernels:
  torch:
    forward: bindings.torch.indexing.set_value(x, value, key)
    where: not reference.slices.reverses(key)   # torch has no negative steps
  paddle:
    forward: bindings.paddle.indexing.set_value(x, value, key)
    double_backward: none
  jax: x.at[key].set(value)
