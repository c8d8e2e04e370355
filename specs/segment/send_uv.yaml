inputs:
  x: {shape: [V, ...], broadcast: true}
  y: {shape: [V, ...], broadcast: true}
  src_index: {shape: [E], index_into: V}
  dst_index: {shape: [E], index_into: V}
attrs:
  message_op: [add, sub, mul, div]
dtypes: [float64, float32, float16, bfloat16, int64]
reference: reference.segment.send_uv(x, y, src_index, dst_index, message_op)
requires: message_op != "div" or dtype != "int64"
tolerance: {keeps: [limits]}
cases:
  - {x: [5, 3, 1], y: [5, 1, 4], message_op: mul}
grad: [x, y]
kernels:
  torch: bindings.torch.segment.send_uv(x, y, src_index, dst_index, message_op)
  paddle:
    forward: paddle.geometric.send_uv(x, y, src_index, dst_index, message_op)
    double_backward: none
