dims:
  M: {max: 1100}
  C: {max: 520}                   # scales in a row
  G: {min: 1, max: 70}            # groups of rows, such as the tokens of each expert
alone: {G: 577}
inputs:
  scales: {shape: [[M, C], [E, M, C]]}
  offsets: {shape: [G + 1], holds: offsets(M), optional: true}
attrs:
  layout: [128x4, 8x4]
dtypes: [uint8, float8_e4m3fn, float8_e8m0fnu]
reference: reference.block_scaling.swizzled(scales, offsets, layout, dtype)
tolerance: exact
cases:
  - {scales: [259, 11], values: x300}
  - {scales: [256, 12], values: x300}
  - {scales: [3, 131, 6], values: x300}
kernels:
  torch:
    forward: bindings.torch.block_scaling.swizzle_groups(scales, offsets, layout)
    accepts: [omitted_inputs]
