extends: relu
dtypes: [float32]
kernels:
  c:
    source: kernels.c
    forward: relu(x, out, x.size)
    backward: none
    where: ndim == 1 and size < 4
