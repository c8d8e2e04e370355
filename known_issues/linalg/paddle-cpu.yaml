# What Paddle gets wrong on the CPU. Each repro asserts the right behaviour, and so fails today.
version: 1
issues:
  shape-no-16-bit-kernels:
    ops: [crop, cross, expand_as, flip, frame, overlap_add, roll]
    dtypes: [float16, bfloat16]
    findings: [unsupported]
    versions: ">=3.3"
    cause: >-
      The CPU build registers no kernel for float16 or bfloat16.

  shape-no-float16-kernels:
    ops: [det, pad]
    dtypes: [float16]
    findings: [unsupported]
    versions: ">=3.3"
    cause: >-
      The CPU build registers no kernel for float16.

  shape-no-bfloat16-kernels:
    ops: [broadcast_tensors, diag, tile, trace, tril]
    dtypes: [bfloat16]
    findings: [unsupported]
    versions: ">=3.3"
    cause: >-
      The CPU build registers no kernel for bfloat16.

  linalg-no-complex-kernels:
    ops: [cholesky, solve, svdvals]
    dtypes: [complex64]
    findings: [unsupported]
    versions: ">=3.3"
    cause: >-
      The CPU build registers no kernel for complex numbers.

  crop-no-bool-kernel:
    ops: [crop]
    dtypes: [bool]
    findings: [unsupported]
    versions: ">=3.3"
    cause: >-
      The CPU build registers no kernel for bool.

  pad-no-bfloat16-spatial-kernel:
    ops: [pad]
    dtypes: [bfloat16]
    where: len(pad) == 2 * (x.ndim - 2)
    findings: [unsupported]
    versions: ">=3.3"
    cause: >-
      Widths for just the spatial axes go to pad3d, which has no bfloat16 kernel on the CPU.

  concat-no-bfloat16-backward:
    ops: [concat, split_with_num]
    dtypes: [bfloat16]
    where: grad
    findings: [unsupported]
    error: concat_grad
    versions: ">=3.3"
    cause: >-
      concat_grad, which is also a split's second derivative, has no bfloat16 kernel on the CPU.

  tile-no-float16-backward:
    ops: [tile]
    dtypes: [float16]
    where: grad
    findings: [unsupported]
    versions: ">=3.3"
    cause: >-
      tile_grad has no float16 kernel on the CPU.

  unfold-window-gradient-overwrites:
    ops: [unfold_window]
    where: grad and size > step and length(x, axis) >= size + step
    findings: [inaccurate, non_finite, unwritten, scale, bias]
    subjects: [grad_x]
    ceiling: 1e301
    versions: ">=3.3"
    cause: >-
      The backward copies each window into the gradient, so where windows overlap only the last one counts. If the
      windows hold as many elements as x, the gradient is not zeroed either, and a tail past the last is left unwritten.
    repro: |
      import paddle
      x = paddle.ones([3], requires_grad=True)
      assert paddle.grad(paddle.unfold(x, 0, 2, 1).sum(), x)[0].tolist() == [1, 2, 1]

  triangular-solve-gradient-frozen-right-side:
    ops: [triangular_solve]
    where: '"y" in frozen'
    findings: [inaccurate, non_finite, unwritten, scale, bias]
    subjects: [grad_x]
    ceiling: 1e301
    sometimes: true
    versions: ">=3.3"
    cause: >-
      The gradient of x is a product with that of y, which is left as uninitialised memory unless y needs one too.
    repro: |
      import paddle
      x = paddle.to_tensor([[2.0]], stop_gradient=False)
      assert paddle.grad(paddle.linalg.triangular_solve(x, paddle.to_tensor([[3.0]])), x)[0].item() == -0.75

  triangular-solve-gradient-lower-unit:
    ops: [triangular_solve]
    where: grad and unitriangular and not upper
    findings: [inaccurate]
    subjects: [grad_x]
    ceiling: 3e9
    versions: ">=3.3"
    cause: >-
      The gradient is masked with tril(1) in place of tril(-1), so the diagonal and the one above it get a gradient
      though they are never read.
    repro: |
      import paddle
      x, y = paddle.ones([2, 2], requires_grad=True), paddle.to_tensor([[1.0], [3.0]], stop_gradient=False)
      paddle.linalg.triangular_solve(x, y, upper=False, unitriangular=True)[1].backward()
      assert x.grad.tolist() == [[0, 0], [-1, 0]]

  linalg-backward-crashes-on-frozen-input:
    ops: [broadcast_tensors, cross, solve]
    where: bool(frozen)
    findings: [crashed]
    error: SIGSEGV
    versions: ">=3.3"
    cause: >-
      The backward writes every input's gradient, through a null pointer where an input needs none.
    repro: |
      import paddle
      x = paddle.eye(2, requires_grad=True)
      paddle.linalg.solve(x, paddle.ones([2, 3])).sum().backward()

  linalg-backward-crashes-on-unused-output:
    ops: [broadcast_tensors, lu_unpack, qr]
    where: bool(unused)
    findings: [crashed]
    error: SIGSEGV
    versions: ">=3.3"
    cause: >-
      The backward reads every output's gradient, and an output that the loss does not use has none.
    repro: |
      import paddle
      x = paddle.eye(2, 3, requires_grad=True)
      paddle.grad(paddle.linalg.qr(x)[1].sum(), x)

  solve-gradient-broadcast-ranks:
    ops: [solve]
    where: grad and x.ndim != y.ndim and x.ndim > 3 and 1 in x.shape[:-2] + y.shape[:-2]
    findings: [raised]
    error: Input dimension size should be equal
    versions: ">=3.3"
    cause: >-
      Where the ranks differ and a batch axis of length 1 is broadcast, the backward sums the gradient into the wrong rank.
    repro: |
      import paddle
      x, y = paddle.eye(3).tile([3, 1, 1, 1]), paddle.ones([2, 3, 4, 3, 5], requires_grad=True)
      x.stop_gradient = False
      paddle.linalg.solve(x, y).sum().backward()

  broadcast-tensors-gradient-of-one:
    ops: [broadcast_tensors]
    where: grad and len(x) == 1
    findings: [raised]
    error: at least 2 input tensors
    versions: ">=3.3"
    cause: >-
      The forward takes a single tensor, but the backward demands two.
    repro: |
      import paddle
      paddle.broadcast_tensors([paddle.ones([3], requires_grad=True)])[0].sum().backward()

  broadcast-tensors-gradient-sums-in-float16:
    ops: [broadcast_tensors]
    dtypes: [float16]
    where: grad and len(x) > 1 and max(M, N) > 100
    findings: [inaccurate]
    ceiling: 700
    versions: ">=3.3"
    cause: >-
      The backward keeps its running sums in float16.
    repro: |
      import paddle
      x = paddle.ones([1, 2], "float16", requires_grad=True)
      outs = paddle.broadcast_tensors([x, paddle.ones([3000, 2], "float16", requires_grad=True)])
      assert paddle.grad(outs, x)[0].tolist() == [[3000, 3000]]

  trace-sums-in-float16:
    ops: [trace]
    dtypes: [float16]
    where: min(x.shape[axis1], x.shape[axis2]) > 2
    findings: [inaccurate]
    subjects: [out]
    ceiling: 3000
    versions: ">=3.3"
    cause: >-
      The running sum is kept in float16, so it stops growing once its ulp is twice a term.
    repro: |
      import paddle
      assert paddle.trace(paddle.eye(2500).astype("float16")).item() == 2500

  crop-gradient-of-empty-input:
    ops: [crop]
    where: grad and size == 0
    findings: [shape]
    subjects: [grad_x]
    versions: ">=3.3"
    cause: >-
      The gradient of an empty input has the output's shape.
    repro: |
      import paddle
      x = paddle.ones([0, 5], requires_grad=True)
      out = paddle.crop(x, [0, 4])
      assert paddle.grad(out, x)[0].shape == [0, 5]

  set-storage-strided-target:
    ops: [set_storage]
    where: x.size == 0 or not contiguous
    findings: [raised]
    error: must be equal with out shape
    versions: ">=3.3"
    cause: >-
      If x is not contiguous, as an empty slice is not, the result is copied back into its old shape.
    repro: |
      import paddle
      assert paddle.zeros([8])[2:2].set_(paddle.ones([3])).shape == [3]

  set-storage-strided-source:
    ops: [set_storage]
    where: not contiguous
    findings: [inaccurate, non_finite, unwritten, zero_sign, crashed]
    ceiling: 1e301
    sometimes: true
    versions: ">=3.3"
    cause: >-
      The source is made contiguous, and then read with its former strides and offset, also past the copy's end.
    repro: |
      import paddle
      source = paddle.arange(6.0).reshape([2, 3]).T
      assert paddle.zeros([1]).set_(source).tolist() == source.tolist()

  transfer-layout-empty-crash:
    ops: [transfer_layout]
    where: C * H * W == 0
    findings: [crashed]
    error: SIGFPE
    versions: ">=3.3"
    cause: >-
      The transposition divides by the output's strides, and an empty axis makes those before it 0.
    repro: |
      import paddle
      paddle._legacy_C_ops.transfer_layout(paddle.ones([3, 0, 4, 7]), "src_layout", 2, "dst_layout", 1)

  svdvals-merges-batch-axes:
    ops: [svdvals]
    where: x.ndim > 3
    findings: [shape]
    subjects: [out]
    versions: ">=3.3"
    cause: >-
      Several batch axes come back flattened into one.
    repro: |
      import paddle
      assert paddle.linalg.svdvals(paddle.ones([2, 3, 4, 4])).shape == [2, 3, 4]

  svd-empty-full-matrices:
    ops: [svd]
    where: full_matrices and size == 0
    findings: [inaccurate, non_finite, unwritten]
    subjects: [u, vh]
    ceiling: 1e301
    sometimes: true
    versions: ">=3.3"
    cause: >-
      For a matrix with no columns or no rows, the factor that is not empty is never written.
    repro: |
      import paddle
      u = paddle.linalg.svd(paddle.ones([3, 0]), full_matrices=True)[0]
      assert paddle.allclose(u.T @ u, paddle.eye(3))

  svd-complex-batch-gradient:
    ops: [svd]
    dtypes: [complex64]
    where: grad and x.ndim > 2
    findings: [raised]
    versions: ">=3.3"
    cause: >-
      The complex backward works only for a single matrix: in a batch, its terms have shapes that do not broadcast.
    repro: |
      import paddle
      x = paddle.randn([5, 3, 4]).astype("complex64")
      x.stop_gradient = False
      paddle.grad(paddle.linalg.svd(x)[1].sum(), x)

  qr-gradient-of-empty-input:
    ops: [qr]
    where: grad and size == 0
    findings: [raised]
    error: Tensor holds no memory
    versions: ">=3.3"
    cause: >-
      The backward has no case for an empty input, and reads a tensor that was never allocated.
    repro: |
      import paddle
      x = paddle.ones([3, 0], requires_grad=True)
      paddle.grad(paddle.linalg.qr(x), x)

  eigh-gradient-at-identity:
    ops: [eigh]
    where: grad and values == "identity"
    findings: [non_finite]
    subjects: [grad_x]
    versions: ">=3.3"
    cause: >-
      The backward divides by the gaps between eigenvalues even when the eigenvectors are unused.
    repro: |
      import paddle
      x = paddle.eye(2, requires_grad=True)
      assert paddle.grad(paddle.linalg.eigh(x)[0].sum(), x)[0].isfinite().all()

  det-gradient-singular:
    ops: [det]
    where: grad and values in ("singular", "ties", "zeros", "all_zero", "constant")
    findings: [inaccurate]
    subjects: [grad_x]
    ceiling: 3e9
    versions: ">=3.3"
    cause: >-
      The backward is the determinant times the inverse, and gives zeros where there is no inverse. The cofactors are
      not zero at a rank of N - 1.
    repro: |
      import paddle
      x = paddle.to_tensor([[2.0, 6.0], [1.0, 3.0]], stop_gradient=False)
      assert paddle.grad(paddle.linalg.det(x), x)[0].round().tolist() == [[3, -1], [-6, 2]]

  cdist-empty-results:
    ops: [cdist]
    where: M * N * K == 0
    findings: [no_backward, shape]
    versions: ">=3.3"
    cause: >-
      With no points or no coordinates, the result is a fresh tensor, without the batch axes or a backward.
    repro: |
      import paddle
      assert paddle.cdist(paddle.zeros([5, 0, 3]), paddle.zeros([5, 2, 3])).shape == [5, 0, 2]

  cdist-cancels-past-25-points:
    ops: [cdist]
    where: >-
      p == 2 and max(M, N) > 25 and compute_mode.startswith("use_mm")
      and (K <= 5 or values in ("offset", "negative_offset", "outlier", "ascending", "descending"))
    findings: [inaccurate]
    subjects: [out]
    ceiling: 700
    versions: ">=3.3"
    cause: >-
      By default, more than 25 points go through |x|^2 - 2 x.y + |y|^2, which cancels for close points far from 0.
    repro: |
      import paddle
      assert paddle.cdist(paddle.full([26, 1], 10000.0), paddle.full([1, 1], 10001.0))[0].item() == 1

  cdist-float32-root:
    ops: [cdist]
    dtypes: [float64]
    where: p == 1.5
    findings: [inaccurate]
    ceiling: 1e8
    versions: ">=3.3"
    cause: >-
      The exponent 1 / p is rounded to float32.
    repro: |
      import paddle
      x = paddle.to_tensor([[1000.0]], "float64")
      assert abs(paddle.cdist(x, 0 * x, 1.5).item() - 1000) < 1e-9

  cdist-maximum-drops-nan:
    ops: [cdist]
    where: p == inf and (values.startswith("nan_") or values == "pairs")
    findings: [non_finite]
    subjects: [out]
    versions: ">=3.3"
    cause: >-
      The maximum over the coordinates skips NaN.
    repro: |
      import paddle
      assert paddle.cdist(paddle.to_tensor([[1.0, float("nan"), 2.0]]), paddle.zeros([1, 3]), float("inf")).isnan()

  cdist-rank-8:
    ops: [cdist]
    where: ndim > 7
    findings: [raised]
    error: rank should be less than 8
    versions: ">=3.3"
    cause: >-
      The differences take one more axis than the inputs, and unsqueeze stops at 8.
    repro: |
      import paddle
      paddle.cdist(paddle.ones([1] * 8), paddle.ones([1] * 8))

  det-gradient-small-determinant:
    ops: [det]
    where: grad and (values == "small" or x.size > 1000 * N * N)
    findings: [inaccurate]
    subjects: [grad_x]
    ceiling: 3e9
    versions: ">=3.3"
    cause: >-
      A determinant of about 1e-6 in float32, or 1e-15 in float64, counts as singular however well conditioned the
      matrix is, and one such matrix zeroes the gradient of its whole batch.
    repro: |
      import paddle
      x = paddle.to_tensor([[1e-3, 0.0], [0.0, 1e-3]], stop_gradient=False)
      assert paddle.grad(paddle.linalg.det(x), x)[0][0, 0].item() > 0
