inputs:
  x: {shape: [V, ...], broadcast: true}
  y: {shape: [E, ...], broadcast: true}
  src_index: {shape: [E], index_into: V}
  dst_index: {shape: [E], index_into: out_size or V}
attrs:
  message_op: [add, sub, mul, div]
  reduce_op: [sum, mean, max, min]
  out_size: {values: "[None, V + 2, V // 2, 0]"}
dtypes: [float64, float32, float16, bfloat16, int64]
reference: reference.segment.send_ue_recv(x, y, src_index, dst_index, message_op, reduce_op, out_size)
requires: message_op != "div" or dtype != "int64"
tolerance: {keeps: [limits]}
cases:                            # ties, and broadcasting beyond a plain sum
  - {E: 19, values: ties, reduce_op: max}
  - {E: 19, values: ties, reduce_op: min, message_op: mul}
  - {x: [5, 3, 1], y: [9, 1, 4], reduce_op: mean, message_op: mul}
  - {x: [5, 3, 1], y: [9, 1, 4], reduce_op: max, message_op: sub}
  - {x: [5, 1], y: [9, 4], out_size: 7}
  - {x: [5, 1], y: [9, 4], out_size: 2, message_op: mul}
grad: [x, y]
kernels:
  torch: bindings.torch.segment.send_ue_recv(x, y, src_index, dst_index, message_op, reduce_op, out_size)
  paddle:
    forward: paddle.geometric.send_ue_recv(x, y, src_index, dst_index, message_op, reduce_op, out_size)
    double_backward: none
