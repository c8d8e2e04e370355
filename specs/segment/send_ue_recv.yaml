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
accumulates: reference.indexing.repeats(dst_index) + 1
tolerance: {keeps: [limits]}
grad: [x, y]
kernels:
  torch: bindings.torch.segment.send_ue_recv(x, y, src_index, dst_index, message_op, reduce_op, out_size)
  paddle:
    forward: paddle.geometric.send_ue_recv(x, y, src_index, dst_index, message_op, reduce_op, out_size)
    double_backward: none
