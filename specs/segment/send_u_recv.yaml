inputs:
  x: {shape: [V, ...]}
  src_index: {shape: [E], index_into: V, dtype: int32}
  dst_index: {shape: [E], index_into: out_size or V, dtype: int32}
attrs:
  reduce_op: [sum, mean, max, min]
  out_size: {values: "[None, V + 2, V // 2, 0]"}
dtypes: [float64, float32, float16, bfloat16, int64]
reference: reference.segment.send_u_recv(x, src_index, dst_index, reduce_op, out_size)
tolerance: {keeps: [limits]}
cases:
  - {E: 19, values: ties, reduce_op: max}
  - {E: 19, values: ties, reduce_op: min}
grad: [x]
kernels:
  torch: bindings.torch.segment.send_u_recv(x, src_index, dst_index, reduce_op, out_size)
  paddle:
    forward: paddle.geometric.send_u_recv(x, src_index, dst_index, reduce_op, out_size)
    double_backward: none
