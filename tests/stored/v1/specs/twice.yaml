version: 1
aliases: [double]
dims: {N: [7, 0]}
inputs:
  x: {shape: [N], range: [-4, 4]}
dtypes: [float32]
reference: reference.twice(x)
tolerance: strict
kernels:
  c:
    source: kernels.c
    forward: twice(x, out, x.size)
