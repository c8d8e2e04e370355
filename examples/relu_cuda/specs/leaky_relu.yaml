# relu only copies its input. This one multiplies, so it also puts the rounding in bfloat16.h to the test.
inputs:
  x: {shape: any}
attrs:
  slope: [0.01, 0.3]
dtypes: [bfloat16]
reference: np.where(x > 0, x, slope * x)
grad: [x]
kernels:
  cuda:
    backend: c
    source: relu.cu
    forward: leaky_relu_forward(x, out, x.size, slope)
    backward: leaky_relu_backward(grad_out, x, grad_x, x.size, slope)
  cpu:
    backend: c
    source: relu.c
    forward: leaky_relu_forward(x, out, x.size, slope)
    backward: leaky_relu_backward(grad_out, x, grad_x, x.size, slope)
