version: 1
issues:
  indexing-no-16-bit-kernels:
    ops: [gather_nd, index_sample, masked_scatter, multiplex, put_along_axis, scatter, scatter_nd, scatter_nd_add,
      send_u_recv, send_ue_recv, send_uv, take_along_axis]
    dtypes: [float16, bfloat16]
    findings: [unsupported]
    versions: ">=3.3"
    cause: >-
      The CPU build registers no kernel for float16 or bfloat16.

  indexing-no-bfloat16-kernels:
    ops: [fill_diagonal_tensor, segment_max, segment_mean, segment_min, segment_sum]
    dtypes: [bfloat16]
    findings: [unsupported]
    versions: ">=3.3"
    cause: >-
      The CPU build registers no kernel for bfloat16.

  gather-no-float16-kernel:
    ops: [gather]
    dtypes: [float16]
    findings: [unsupported]
    versions: ">=3.3"
    cause: >-
      The CPU build registers no kernel for float16.

  gather-gradient-scalar-index:
    ops: [gather]
    where: grad and index.ndim == 0 and 0 < axis % x.ndim < x.ndim - 1
    findings: [inaccurate]
    subjects: [grad_x]
    ceiling: 2e9
    versions: ">=3.3"
    cause: >-
      The backward measures a slice on the upstream gradient as if that still had the gathered axis, so it leaves
      out the axis after it.
    repro: |
      import paddle
      x = paddle.ones([2, 2, 2], requires_grad=True)
      assert paddle.grad(paddle.gather(x, paddle.to_tensor(1), 1), x)[0].tolist() == [[[0, 0], [1, 1]]] * 2

  gather-gradient-sums-in-bfloat16:
    ops: [gather]
    dtypes: [bfloat16]
    where: grad and index.size > 4 * length(x, axis)
    findings: [inaccurate]
    subjects: [grad_x]
    ceiling: 600
    versions: ">=3.3"
    cause: >-
      The backward adds each repeat of an index into a bfloat16 gradient.
    repro: |
      import paddle
      x = paddle.ones([1, 1], "bfloat16", requires_grad=True)
      assert paddle.grad(paddle.gather(x, paddle.zeros([1000], "int64"), 1), x)[0].item() == 1000

  fill-diagonal-tensor-no-gradient:
    ops: [fill_diagonal_tensor]
    where: grad and "y" not in frozen
    findings: [no_gradient, inaccurate, scale]
    subjects: [grad_y]
    ceiling: 2e9
    versions: ">=3.3"
    cause: >-
      The backward is defined for x alone, so the diagonal that is written gets no gradient.
    repro: |
      import paddle
      x, y = paddle.ones([2, 2], requires_grad=True), paddle.ones([2], requires_grad=True)
      x.fill_diagonal_tensor(y).sum().backward()
      assert y.grad is not None

  fill-diagonal-tensor-no-backward:
    ops: [fill_diagonal_tensor]
    where: grad and "x" in frozen
    findings: [no_backward]
    versions: ">=3.3"
    cause: >-
      The backward is defined for x alone, so there is none where only the diagonal wants a gradient.
    repro: |
      import paddle
      assert not paddle.ones([2, 2]).fill_diagonal_tensor(paddle.ones([2], requires_grad=True)).stop_gradient

  fill-diagonal-tensor-outside:
    ops: [fill_diagonal_tensor]
    where: offset < -x.shape[dim1] or offset > x.shape[dim2]
    findings: [raised]
    error: the y shape should be
    versions: ">=3.3"
    cause: >-
      A diagonal outside the matrix is given a negative length, which no tensor matches, instead of 0.
    repro: |
      import paddle
      paddle.ones([2, 2]).fill_diagonal_tensor(paddle.ones([0]), offset=3)

  index-put-gradient-duplicates:
    ops: [index_put]
    where: grad and not distinct and not accumulate
    findings: [inaccurate]
    subjects: [grad_value, grad2_out]
    ceiling: 1e11
    versions: ">=3.3"
    cause: >-
      The backward gathers the upstream gradient for every value, also for those that a later one overwrote.
    repro: |
      import paddle
      value = paddle.to_tensor([3.0, 4.0], stop_gradient=False)
      out = paddle.index_put(paddle.zeros([2]), (paddle.to_tensor([1, 1]),), value)
      assert paddle.grad(out, value)[0].sum() == 1

  index-put-sums-in-16-bits:
    ops: [index_put]
    dtypes: [float16, bfloat16]
    where: accumulate and indices[0].size > 1
    findings: [inaccurate]
    subjects: [out]
    ceiling: 2000
    versions: ">=3.3"
    cause: >-
      Each repeat of an index is added into the 16-bit result, with a rounding every time.
    repro: |
      import paddle
      x, value = paddle.zeros([1], "bfloat16"), paddle.ones([1000], "bfloat16")
      assert paddle.index_put(x, (paddle.zeros([1000], "int64"),), value, True).item() == 1000

  masked-fill-value-gradient-lost:
    ops: [masked_fill]
    where: grad and not frozen
    findings: [inaccurate, scale]
    subjects: [grad_value]
    ceiling: 1e9
    versions: ">=3.3"
    cause: >-
      The gradient of x is written over the upstream gradient, before the masked part of that is summed for the value.
    repro: |
      import paddle
      x, value = paddle.ones([3], requires_grad=True), paddle.ones([], requires_grad=True)
      paddle.masked_fill(x, paddle.to_tensor([True, False, True]), value).sum().backward()
      assert value.grad == 2

  masked-fill-second-derivative-frozen:
    ops: [masked_fill]
    where: grad == 2 and "x" in frozen
    findings: [raised]
    error: grad_x_grad can not be null
    versions: ">=3.3"
    cause: >-
      The double backward insists on a gradient for x, and has no path through the value's.
    repro: |
      import paddle
      value, upstream = paddle.ones([], requires_grad=True), paddle.ones([2], requires_grad=True)
      out = paddle.masked_fill(paddle.ones([2]), paddle.to_tensor([True, False]), value)
      paddle.grad(paddle.grad(out, value, upstream, create_graph=True), upstream)

  multiplex-int64-index:
    ops: [multiplex]
    findings: [raised]
    error: (int32) does not match the type of data (int64)
    versions: ">=3.3"
    cause: >-
      The kernels read the index as int32, though int64 is documented too.
    repro: |
      import paddle
      paddle.multiplex([paddle.ones([1, 2]), paddle.ones([1, 2])], paddle.zeros([1, 1], "int64"))

  multiplex-gradient-no-rows:
    ops: [multiplex]
    where: grad and M == 0
    findings: [crashed]
    error: SIGFPE
    versions: ">=3.3"
    cause: >-
      The backward finds the length of a row by dividing by the number of rows.
    repro: |
      import paddle
      x = paddle.ones([0, 2], requires_grad=True)
      paddle.grad(paddle.multiplex([x, x], paddle.zeros([0, 1], "int32")), x)

  put-along-axis-gradient-counts-self:
    ops: [put_along_axis]
    where: >-
      grad and reduce in ("amax", "amin") and not include_self
      and values in ("ties", "zeros", "all_zero", "constant", "offset")
    findings: [inaccurate]
    subjects: [grad_source]
    ceiling: 2e9
    versions: ">=3.3"
    cause: >-
      The gradient is divided among the ties, and an element of x that equals the result counts as one of them though
      it was left out.
    repro: |
      import paddle
      source, index = paddle.ones([1], requires_grad=True), paddle.zeros([1], "int64")
      assert paddle.grad(paddle.put_along_axis(paddle.ones([1]), index, source, 0, "amax", False), source)[0] == 1

  put-along-axis-product-gradient-at-zero:
    ops: [put_along_axis]
    where: grad and reduce == "mul" and values in ("ties", "zeros", "all_zero")
    findings: [non_finite]
    subjects: [grad_x, grad_source]
    versions: ">=3.3"
    cause: >-
      The backward divides the product by each factor, which is 0 / 0 for a factor of zero.
    repro: |
      import paddle
      source, index = paddle.zeros([1], requires_grad=True), paddle.zeros([1], "int64")
      assert paddle.grad(paddle.put_along_axis(paddle.ones([1]), index, source, 0, "mul"), source)[0] == 1

  scatter-gradient-duplicates:
    ops: [scatter]
    where: grad and overwrite and not distinct and index.size > 1
    findings: [inaccurate, scale]
    subjects: [grad_updates]
    ceiling: 1e11
    versions: ">=3.3"
    cause: >-
      The backward gathers the upstream gradient for every update, also for those that a later one overwrote.
    repro: |
      import paddle
      updates = paddle.to_tensor([3.0, 4.0], stop_gradient=False)
      out = paddle.scatter(paddle.zeros([2]), paddle.to_tensor([1, 1]), updates)
      assert paddle.grad(out, updates)[0].tolist() == [0, 1]

  scatter-nd-empty-index:
    ops: [scatter_nd, scatter_nd_add]
    where: index.size == 0
    findings: [raised, shape]
    versions: ">=3.3"
    cause: >-
      For an index with no elements, the Python wrapper returns x + updates, which broadcasts or fails to.
    repro: |
      import paddle
      out = paddle.scatter_nd_add(paddle.ones([4, 3]), paddle.zeros([0, 1], "int64"), paddle.zeros([0, 3]))
      assert out.shape == [4, 3]

  set-value-gradient-element-size:
    ops: [set_value]
    dtypes: [float64, float16, bfloat16]
    where: grad and advanced
    findings: [raised, inaccurate, non_finite, unwritten, modified, out_of_bounds, crashed, timeout]
    ceiling: 1e300
    sometimes: true
    versions: ">=3.3"
    cause: >-
      With a list or a tensor in the subscript, the backward steps through the value's gradient four bytes at a time,
      whatever the dtype. It leaves half of a float64 gradient unwritten, and writes past the end of a 16-bit one.
    repro: |
      import paddle
      x, value = paddle.zeros([3], "float64"), paddle.ones([2], "float64", requires_grad=True)
      x[[2, 0]] = value
      assert paddle.grad(x, value)[0].tolist() == [1, 1]

  set-value-gradient-sums-in-16-bits:
    ops: [set_value]
    dtypes: [float16, bfloat16]
    where: grad and narrow and x.size > 100
    findings: [inaccurate]
    subjects: [grad_value]
    ceiling: 20
    sometimes: true
    versions: ">=3.3"
    cause: >-
      The gradient of a value that was broadcast over a slice is added up in 16 bits.
    repro: |
      import paddle
      x, value = paddle.zeros([2000], "bfloat16"), paddle.ones([], "bfloat16", requires_grad=True)
      x[::2] = value
      assert paddle.grad(x, value)[0].item() == 1000

  set-value-list-into-view:
    ops: [set_value]
    where: advanced and not contiguous
    findings: [raised, inaccurate, non_finite, unwritten, modified, out_of_bounds, crashed, timeout]
    ceiling: 1e300
    sometimes: true
    versions: ">=3.3"
    cause: >-
      With a list or a tensor in the subscript, the places are worked out from the strides of the view, but written in
      a contiguous copy of it. They are the wrong ones, and may lie past its end.
    repro: |
      import paddle
      x = paddle.zeros([3, 3]).T
      x[:, [0]] = paddle.ones([3, 1])
      assert x.tolist() == [[1, 0, 0]] * 3

  set-value-empty-value:
    ops: [set_value, slice_scatter]
    where: value.size == 0 and x.size > 0
    findings: [raised]
    error: expand_v2
    versions: ">=3.3"
    cause: >-
      The kernel expands the value to the region before it looks for an empty one, and takes a length of 0 for 1.
    repro: |
      import paddle
      paddle.slice_scatter(paddle.ones([2, 2]), paddle.ones([2, 0]), [1], [1], [1], [1])

  slice-scatter-negative-axis:
    ops: [slice_scatter]
    where: min(axes) < 0
    findings: [raised, inaccurate, non_finite, unwritten, modified, out_of_bounds, crashed, timeout]
    ceiling: 1e300
    sometimes: true
    versions: ">=3.3"
    cause: >-
      A negative axis is neither counted from the end nor refused. It indexes the kernel's arrays of bounds, which
      gives the wrong region and corrupts memory.
    repro: |
      import paddle
      paddle.disable_signal_handler()  # it can hang on a corrupted heap
      out = paddle.slice_scatter(paddle.ones([2, 2]), paddle.zeros([2, 1]), [-1], [1], [2], [1])
      assert out.tolist() == [[1, 0], [1, 0]]

  shard-index-size-overflows:
    ops: [shard_index]
    where: index_num + nshards > 2**31
    findings: [inaccurate]
    ceiling: 3e9
    versions: ">=3.3"
    cause: >-
      The size of a shard is rounded up as index_num + nshards - 1 in a 32-bit integer, which overflows.
    repro: |
      import paddle
      assert paddle.shard_index(paddle.to_tensor([[2**30 + 5]]), 2**31 - 1, 2, 1).item() == 5

  segment-no-rows:
    ops: [segment_max, segment_mean, segment_min, segment_sum]
    where: N == 0
    findings: [crashed]
    error: SIGSEGV
    versions: ">=3.3"
    cause: >-
      The kernel reads the last id, to size its result, before it checks that there is one.
    repro: |
      import paddle
      assert paddle.geometric.segment_sum(paddle.zeros([0, 3]), paddle.zeros([0], "int64")).shape == [0, 3]

  segment-extremes-drop-nan:
    ops: [segment_max, segment_min]
    where: values.startswith("nan_") or values == "pairs"
    findings: [non_finite]
    subjects: [out]
    versions: ">=3.3"
    cause: >-
      Eigen's default maximum and minimum keep a NaN or lose it, depending on its place.
    repro: |
      import paddle
      data = paddle.to_tensor([float("nan"), 1.0, 1.0, float("nan")])
      assert paddle.geometric.segment_max(data, paddle.to_tensor([0, 0, 1, 1])).isnan().all()

  segment-extremes-gradient-ties:
    ops: [segment_max, segment_min]
    where: >-
      grad and (values in ("ties", "zeros", "all_zero", "constant", "offset") or layout == "expanded"
      or dtype == "float16")
    findings: [inaccurate]
    subjects: [grad_data]
    ceiling: 1e9
    versions: ">=3.3"
    cause: >-
      Every element that equals the result gets the whole upstream gradient, so ties multiply it.
    repro: |
      import paddle
      data = paddle.ones([3], requires_grad=True)
      assert paddle.grad(paddle.geometric.segment_max(data, paddle.zeros([3], "int64")), data)[0].sum() == 1

  segment-sums-in-float16:
    ops: [segment_mean, segment_sum]
    dtypes: [float16]
    where: N > 1
    findings: [inaccurate]
    subjects: [out]
    ceiling: 3000
    versions: ">=3.3"
    cause: >-
      The sum, and the count of a mean, are kept in float16.
    repro: |
      import paddle
      data = paddle.ones([3000, 2], "float16")
      assert paddle.geometric.segment_sum(data, paddle.zeros([3000], "int64"))[0, 0] == 3000

  segment-float16-partial-overflow:
    ops: [segment_mean, segment_sum]
    dtypes: [float16]
    where: values in ("ladder", "scattered")
    findings: [non_finite]
    subjects: [out]
    versions: ">=3.3"
    cause: >-
      A partial sum in float16 can overflow where the result fits.
    repro: |
      import paddle
      data = paddle.full([2], 6e4, "float16")
      assert paddle.geometric.segment_mean(data, paddle.zeros([2], "int64")).item() == 6e4

  send-recv-extremes-drop-nan:
    ops: [send_u_recv, send_ue_recv]
    where: reduce_op in ("max", "min") and (values.startswith("nan_") or values == "pairs")
    findings: [non_finite]
    subjects: [out]
    sometimes: true
    versions: ">=3.3"
    cause: >-
      A message replaces the result only if it compares as larger or smaller, so a NaN after the first is lost.
    repro: |
      import paddle
      x, src, dst = paddle.to_tensor([1.0, float("nan")]), paddle.to_tensor([0, 1]), paddle.to_tensor([0, 0])
      assert paddle.geometric.send_u_recv(x, src, dst, "max")[0].isnan()

  send-u-recv-gradient-ties:
    ops: [send_u_recv]
    where: grad and reduce_op in ("max", "min")
    findings: [inaccurate]
    subjects: [grad_x]
    ceiling: 3e9
    versions: ">=3.3"
    cause: >-
      Every edge whose message equals the result gets the whole upstream gradient, so ties multiply it, and so does an
      edge that is there twice.
    repro: |
      import paddle
      x, edges = paddle.ones([1], requires_grad=True), paddle.zeros([2], "int64")
      assert paddle.grad(paddle.geometric.send_u_recv(x, edges, edges, "max"), x)[0] == 1

  send-ue-recv-gradient-ties:
    ops: [send_ue_recv]
    where: grad and reduce_op in ("max", "min") and values in ("ties", "zeros", "all_zero", "constant", "offset")
    findings: [inaccurate]
    subjects: [grad_x, grad_y]
    ceiling: 3e9
    versions: ">=3.3"
    cause: >-
      Every edge whose message equals the result gets the whole upstream gradient, so ties multiply it.
    repro: |
      import paddle
      x, edges = paddle.ones([1, 1], requires_grad=True), paddle.zeros([2], "int64")
      y = paddle.ones([2, 1], requires_grad=True)
      assert paddle.grad(paddle.geometric.send_ue_recv(x, y, edges, edges, "add", "max"), [x, y])[0] == 1

  send-ue-recv-gradient-out-size:
    ops: [send_ue_recv]
    where: grad and out_size and out_size != x.shape[0] and x.shape[1:] != y.shape[1:]
    findings: [raised, inaccurate, non_finite, unwritten, modified, out_of_bounds, crashed, timeout]
    ceiling: 1e300
    sometimes: true
    versions: ">=3.3"
    cause: >-
      Where x is broadcast, its gradient is summed in a buffer with the result's rows, not its own, and copied whole.
      Rows are lost for a smaller out_size, and memory is overrun either way.
    repro: |
      import paddle
      paddle.disable_signal_handler()  # it can hang on a corrupted heap
      x, y = paddle.ones([3, 1], requires_grad=True), paddle.ones([1, 2], requires_grad=True)
      out = paddle.geometric.send_ue_recv(x, y, paddle.to_tensor([2]), paddle.to_tensor([0]), "mul", out_size=1)
      assert paddle.grad(out, [x, y])[0].tolist() == [[0], [0], [2]]

  send-u-recv-empty-shape:
    ops: [send_u_recv]
    where: x.size == 0 and out_size
    findings: [shape]
    versions: ">=3.3"
    cause: >-
      For an empty x, out_size is taken as the whole shape of the result, not as its first length.
    repro: |
      import paddle
      edges = paddle.zeros([1], "int64")
      assert paddle.geometric.send_u_recv(paddle.ones([3, 0]), edges, edges, out_size=2).shape == [2, 0]

  send-divisor-shifted:
    ops: [send_ue_recv, send_uv]
    dtypes: [float64]
    where: message_op == "div"
    findings: [inaccurate]
    ceiling: 1e9
    versions: ">=3.3"
    cause: >-
      The Python wrapper multiplies by 1 / (y + 1e-12) instead of dividing.
    repro: |
      import paddle
      y, edges = paddle.full([1, 1], 1e-12, "float64"), paddle.zeros([1], "int64")
      assert paddle.geometric.send_uv(y, y, edges, edges, "div") == 1

  send-division-by-zero:
    ops: [send_ue_recv, send_uv]
    where: message_op == "div" and values in ("ties", "dyadic", "zeros", "all_zero")
    findings: [non_finite, inaccurate]
    subjects: [out]
    ceiling: 1e17
    versions: ">=3.3"
    cause: >-
      The Python wrapper multiplies by 1 / (y + 1e-12), so a division by zero is finite.
    repro: |
      import paddle
      edges = paddle.zeros([1], "int64")
      assert paddle.geometric.send_uv(paddle.ones([1, 1]), paddle.zeros([1, 1]), edges, edges, "div").isinf()

  send-gradient-frozen-input:
    ops: [send_ue_recv, send_uv]
    where: grad and frozen
    findings: [raised]
    error: Required tensor shall not be nullptr
    versions: ">=3.3"
    cause: >-
      The backward allocates both gradients without checking that they are wanted.
    repro: |
      import paddle
      x, edges = paddle.ones([1, 1], requires_grad=True), paddle.zeros([1], "int64")
      paddle.geometric.send_uv(x, paddle.ones([1, 1]), edges, edges).sum().backward()
