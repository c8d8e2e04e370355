version: 1
issues:
  reductions-no-16-bit-kernels:
    ops: [all, any, argmax, argmin, cummax, dist, histogram, logcumsumexp, median, min, mode, nanmean, nanmedian, nansum,
      prod, searchsorted, std, topk, unique, var, vector_norm]
    dtypes: [float16, bfloat16]
    findings: [unsupported]
    versions: ">=3.3"
    cause: >-
      The CPU build registers no kernel for float16 or bfloat16. topk has one for its float16 forward alone.

  nonzero-no-float16-kernel:
    ops: [nonzero]
    dtypes: [float16]
    findings: [unsupported]
    versions: ">=3.3"
    cause: >-
      The CPU build registers no kernel for float16.

  argmax-skips-nan:
    ops: [argmax, argmin]
    dtypes: [float64, float32]
    where: values.startswith("nan_") or values == "pairs"
    findings: [inaccurate]
    ceiling: 10000
    versions: ">=3.3"
    cause: >-
      NaN loses every comparison, so the index is that of a number, although max and min give NaN.
    repro: |
      import paddle
      assert paddle.argmax(paddle.to_tensor([1.0, float("nan"), 2.0])) == 1

  argmax-scalar-keepdim-shape:
    ops: [argmax, argmin]
    where: ndim == 0 and keepdim
    findings: [shape]
    versions: ">=3.3"
    cause: >-
      With keepdim, a 0-d input gains an axis.
    repro: |
      import paddle
      assert paddle.argmax(paddle.to_tensor(1.0), -1, keepdim=True).shape == []

  argmax-and-mode-of-nothing:
    ops: [argmax, argmin, mode]
    where: length(x, axis) == 0
    findings: [not_raised]
    versions: ">=3.3"
    cause: >-
      An index into an empty axis is returned, where there is no right one.
    repro: |
      import paddle
      try:
          paddle.argmax(paddle.zeros([3, 0]), 1)
      except (ValueError, IndexError, RuntimeError):
          pass
      else:
          raise AssertionError("no error")

  mode-empty-axis-crash:
    ops: [mode]
    where: length(x, axis) == 0 and axis % ndim != ndim - 1
    findings: [crashed]
    error: SIGFPE
    versions: ">=3.3"
    cause: >-
      An empty axis other than the last leads to an integer division by zero.
    repro: |
      import contextlib
      import paddle
      with contextlib.suppress(ValueError):
          paddle.mode(paddle.zeros([0, 5]), 0)

  mode-scalar-gradient-is-one:
    ops: [mode]
    where: grad and ndim == 0
    findings: [inaccurate]
    subjects: [grad_x]
    ceiling: 1e12
    versions: ">=3.3"
    cause: >-
      For a 0-d input the backward writes 1, whatever the upstream gradient.
    repro: |
      import paddle
      x = paddle.to_tensor(2.0, stop_gradient=False)
      assert paddle.grad(3 * paddle.mode(x)[0], x)[0] == 3

  bincount-empty-dtype:
    ops: [bincount]
    where: N == 0 and not omitted
    findings: [dtype]
    versions: ">=3.3"
    cause: >-
      An empty input gives int64 zeros, even with float weights.
    repro: |
      import paddle
      assert paddle.bincount(paddle.zeros([0], "int64"), paddle.zeros([0]), 2).dtype == paddle.float32

  histogram-empty-input:
    ops: [histogram]
    where: size == 0
    findings: [dtype, non_finite]
    versions: ">=3.3"
    cause: >-
      An empty input gives zeros of its own dtype, not int64 counts or the NaN density of any other empty histogram.
    repro: |
      import paddle
      assert paddle.histogram(paddle.zeros([0])).dtype == paddle.int64

  histogram-float64-range-checked-in-float32:
    ops: [histogram]
    dtypes: [float64]
    where: min == max and values in ("ladder", "scattered")
    findings: [raised]
    error: not finite
    versions: ">=3.3"
    cause: >-
      The lower bound is cast to float32 to test that it is finite.
    repro: |
      import paddle
      paddle.histogram(paddle.to_tensor([-1e40, 0.0], "float64"))

  histogram-integer-range-overflow:
    ops: [histogram]
    dtypes: [int64]
    where: min == max and values == "limits"
    findings: [raised]
    error: out of range for target type
    versions: ">=3.3"
    cause: >-
      Bins are worked out in the input's type, so a range wider than its largest value is refused.
    repro: |
      import paddle
      paddle.histogram(paddle.to_tensor([-(2**62), 2**62], "int64"))

  min-gradient-quadratic-time:
    ops: [min]
    where: grad and length(x, axis) > 30000
    findings: [timeout]
    sometimes: true
    versions: ">=3.3"
    cause: >-
      The time of the backward grows with the square of the axis length.
    repro: |
      import time
      import paddle
      def seconds(length):
          x = paddle.rand([1, length], requires_grad=True)
          start = time.process_time()
          paddle.min(x, 1).backward()
          return time.process_time() - start
      assert seconds(16000) < 20 * seconds(2000)

  unique-quadratic-time:
    ops: [unique]
    dtypes: [float64, float32]
    where: size > 10000
    findings: [timeout]
    sometimes: true
    versions: ">=3.3"
    cause: >-
      With an inverse or counts, the time grows with the number of elements times that of distinct values.
    repro: |
      import time
      import paddle
      def seconds(length):
          x = paddle.rand([length])
          start = time.process_time()
          paddle.unique(x, return_inverse=True, return_counts=True)
          return time.process_time() - start
      assert seconds(16000) < 20 * seconds(2000)

  unique-nan-inverse-and-counts:
    ops: [unique]
    where: axis is None and (values.startswith("nan_") or values == "pairs")
    findings: [malformed, inaccurate]
    subjects: [inverse, counts]
    ceiling: 2
    versions: ">=3.3"
    cause: >-
      A NaN is not found again among the values, so its inverse is never written and its count is 0.
    repro: |
      import paddle
      x = paddle.to_tensor([1.0, float("nan")])
      _, inverse, counts = paddle.unique(x, return_inverse=True, return_counts=True)
      assert (inverse.tolist(), counts.tolist()) == ([0, 1], [1, 1])

  unique-empty-not-flattened:
    ops: [unique]
    where: size == 0 and ndim > 1
    findings: [shape]
    versions: ">=3.3"
    cause: >-
      An empty input is returned as a copy, with all its axes.
    repro: |
      import paddle
      assert paddle.unique(paddle.zeros([0, 5])).shape == [0]

  prod-gradient-nan-at-zero:
    ops: [prod]
    where: grad and values in ("ties", "zeros", "all_zero")
    findings: [non_finite]
    subjects: [grad_x]
    versions: ">=3.3"
    cause: >-
      The backward divides the product by each factor, so a zero gets NaN.
    repro: |
      import paddle
      x = paddle.to_tensor([2.0, 0.0, 3.0], stop_gradient=False)
      assert paddle.grad(paddle.prod(x), x)[0].tolist() == [0, 6, 0]

  prod-complex-gradient-not-conjugated:
    ops: [prod]
    dtypes: [complex64]
    where: grad and length(x, axis) > 1
    findings: [inaccurate]
    subjects: [grad_x]
    ceiling: 1e6
    versions: ">=3.3"
    cause: >-
      The backward does not conjugate the other factors, as that of multiply does.
    repro: |
      import paddle
      x = paddle.to_tensor([1 + 0j, 1j], stop_gradient=False)
      by_prod, by_multiply = (paddle.grad(each.real(), x)[0].tolist() for each in (paddle.prod(x), x[0] * x[1]))
      assert by_prod == by_multiply

  std-gradient-nan-at-zero-variance:
    ops: [std]
    where: grad and (values in ("all_zero", "constant", "ties", "zeros") or length(x, axis) == 1)
    findings: [non_finite]
    subjects: [grad_x, grad2_x, grad2_out]
    versions: ">=3.3"
    cause: >-
      It is sqrt(var), whose backward multiplies an infinite slope by zero on a constant slice.
    repro: |
      import paddle
      x = paddle.ones([3], requires_grad=True)
      assert paddle.grad(paddle.std(x), x)[0].isfinite().all()

  norm-exponent-in-float32:
    ops: [dist, vector_norm]
    dtypes: [float64]
    where: p == 3
    findings: [inaccurate]
    ceiling: 2e8
    versions: ">=3.3"
    cause: >-
      The root's exponent 1 / p is rounded to float32, so a float64 norm has about seven digits.
    repro: |
      import paddle
      x = paddle.to_tensor([1000.0], "float64")
      assert abs(paddle.linalg.vector_norm(x, 3.0).item() - 1000) < 1e-9

  norm-infinite-order-drops-nan:
    ops: [dist, vector_norm]
    where: abs(p) == inf and values.startswith("nan_")
    findings: [non_finite]
    subjects: [out]
    versions: ">=3.3"
    cause: >-
      The maximum and minimum in p_norm skip NaN.
    repro: |
      import paddle
      x = paddle.to_tensor([1.0, float("nan"), 2.0])
      assert paddle.linalg.vector_norm(x, float("inf")).isnan()

  vector-norm-scalar-reads-missing-axis:
    ops: [vector_norm]
    where: ndim == 0 and axis is not None
    findings: [crashed, inaccurate]
    ceiling: 2e16
    sometimes: true
    versions: ">=3.3"
    cause: >-
      p_norm reads the length of an axis that a 0-d tensor lacks, and then gives 0 or reads out of bounds.
    repro: |
      import paddle
      assert paddle.linalg.vector_norm(paddle.to_tensor(-2.0), axis=0) == 2

  vector-norm-zero-order-gradient:
    ops: [vector_norm]
    where: grad and p == 0 and isinstance(axis, tuple) and len(axis) > 1
    findings: [inaccurate]
    subjects: [grad_x]
    ceiling: 2e9
    versions: ">=3.3"
    cause: >-
      Over several axes the count of nonzeros is made of casts and a sum, which pass a gradient although it is flat.
    repro: |
      import paddle
      x = paddle.ones([2, 2], requires_grad=True)
      assert paddle.grad(paddle.linalg.vector_norm(x, 0.0, [0, 1]), x)[0].abs().sum() == 0

  dist-negative-order-gradient-nan:
    ops: [dist]
    where: grad and -inf < p < 0 and values in ("ties", "zeros", "all_zero")
    findings: [non_finite]
    subjects: [grad_x, grad_y]
    versions: ">=3.3"
    cause: >-
      An equal pair makes the distance 0, and its own gradient is then 0 times infinity.
    repro: |
      import paddle
      x = paddle.to_tensor([0.0, 1.0], stop_gradient=False)
      assert paddle.grad(paddle.dist(x, paddle.zeros([2]), -1.0), x)[0].isfinite().all()

  cummax-scalar-backward:
    ops: [cummax]
    where: grad and ndim == 0
    findings: [crashed, raised]
    versions: ">=3.3"
    cause: >-
      The backward scatters along an axis that a 0-d tensor lacks.
    repro: |
      import paddle
      x = paddle.to_tensor(2.0, stop_gradient=False)
      assert paddle.grad(paddle.cummax(x, -1)[0], x)[0] == 1

  logcumsumexp-drops-nan:
    ops: [logcumsumexp]
    where: values.startswith("nan_") or values == "pairs"
    findings: [non_finite]
    subjects: [out]
    versions: ">=3.3"
    cause: >-
      The larger and the smaller operand are both taken by comparison, so a NaN counts as a copy of the running value.
    repro: |
      import paddle
      assert paddle.logcumsumexp(paddle.to_tensor([0.0, float("nan")]))[1].isnan()

  logcumsumexp-loses-infinities:
    ops: [logcumsumexp]
    where: values.startswith(("-inf_", "inf_"))
    findings: [non_finite]
    subjects: [out]
    versions: ">=3.3"
    cause: >-
      The scan starts from the lowest finite number in place of -inf, and subtracts one infinity from another.
    repro: |
      import paddle
      inf = float("inf")
      assert paddle.logcumsumexp(paddle.to_tensor([-inf, inf, inf])).tolist() == [-inf, inf, inf]

  topk-refuses-zero:
    ops: [topk]
    where: k == 0
    findings: [raised]
    error: must >= 1
    versions: ">=3.3"
    cause: >-
      k must be at least 1, even on an empty axis.
    repro: |
      import paddle
      assert paddle.topk(paddle.ones([3]), 0)[0].shape == [0]

  nonzero-refuses-scalar:
    ops: [nonzero]
    where: ndim == 0
    findings: [raised]
    error: dimension at least 1
    versions: ">=3.3"
    cause: >-
      Shape inference refuses a 0-d input.
    repro: |
      import paddle
      assert paddle.nonzero(paddle.to_tensor(1.0)).shape == [1, 0]

  searchsorted-infinity-goes-last:
    ops: [searchsorted]
    dtypes: [float64, float32]
    where: values.startswith(("inf_", "-inf_", "nan_")) or values == "pairs"
    findings: [inaccurate]
    ceiling: 10000
    versions: ">=3.3"
    cause: >-
      Any infinite value gets the length of the sequence without a search, -inf included.
    repro: |
      import paddle
      assert paddle.searchsorted(paddle.to_tensor([0.0, 1.0]), paddle.to_tensor([-float("inf")])) == 0
