extends: softmax
dtypes: [float32]
kernels:
  c:
    source: softmax.c
    forward: softmax(x, out, x.shape[0], x.shape[1])
    backward: none
    where: ndim == 2
