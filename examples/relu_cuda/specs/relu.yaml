extends: relu
dtypes: [bfloat16]
kernels:
  cuda:
    backend: c
    source: relu.cu
    forward: relu_forward(x, out, x.size)
    backward: relu_backward(grad_out, x, grad_x, x.size)
  cpu:
    backend: c
    source: relu.c
    forward: relu_forward(x, out, x.size)
    backward: relu_backward(grad_out, x, grad_x, x.size)
