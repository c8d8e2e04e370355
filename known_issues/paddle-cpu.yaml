# What Paddle gets wrong on the CPU. Each repro asserts the right behaviour, and so fails today.
version: 1
issues:
  no-16-bit-kernels:
    ops: [add, bernoulli, conv3d, cumprod, cumsum, divide, fmax, gelu, isclose, kl_div, kthvalue, layer_norm, lerp,
      lgamma, log_sigmoid, log_softmax, logsumexp, matmul, max, mean, relu, remainder, rms_norm, softmax, swiglu]
    dtypes: [float16, bfloat16]
    findings: [unsupported]
    versions: ">=3.3"
    cause: >-
      The CPU build registers no kernel for float16 or bfloat16.

  no-float16-kernels:
    ops: [index_select, multiply]
    dtypes: [float16]
    findings: [unsupported]
    versions: ">=3.3"
    cause: >-
      The CPU build registers no kernel for float16.

  no-bfloat16-kernels:
    ops: [atan2, erf, index_add]
    dtypes: [bfloat16]
    findings: [unsupported]
    versions: ">=3.3"
    cause: >-
      The CPU build registers no kernel for bfloat16.

  no-bfloat16-second-derivative:
    ops: [multiply, split]
    dtypes: [bfloat16]
    checks: [double_gradient]
    findings: [unsupported]
    versions: ">=3.3"
    cause: >-
      The second derivative needs add or concat_grad, which have no bfloat16 kernel on the CPU.

  multiply-no-8-bit-kernel:
    ops: [multiply]
    dtypes: [int8, uint8]
    findings: [unsupported]
    versions: ">=3.3"
    cause: >-
      The CPU build registers no kernel for 8-bit integers.

  rms-norm-no-float64-kernel:
    ops: [rms_norm]
    dtypes: [float64]
    findings: [unsupported]
    versions: ">=3.3"
    cause: >-
      On the CPU, fused_rms_norm is registered for float32 alone.

  rms-norm-no-backward:
    ops: [rms_norm]
    dtypes: [float32]
    where: grad
    findings: [raised]
    error: fused_rms_norm_quant_grad
    versions: ">=3.3"
    cause: >-
      The backward is registered only for the GPU.
    repro: |
      import paddle
      x = paddle.ones([2, 3], requires_grad=True)
      paddle.incubate.nn.functional.fused_rms_norm(x, paddle.ones([3]), None, 1e-6, 1)[0].sum().backward()

  relu-drops-nan:
    ops: [relu]
    where: values.startswith("nan_") or values == "pairs"
    findings: [non_finite]
    subjects: [out]
    versions: ">=3.3"
    cause: >-
      relu gives 0 for NaN.
    repro: |
      import paddle
      import paddle.nn.functional as F
      assert F.relu(paddle.to_tensor([float("nan")])).isnan()

  gelu-overflow-near-largest:
    ops: [gelu]
    where: values in ("ladder", "scattered")
    findings: [non_finite]
    subjects: [out]
    versions: ">=3.3"
    cause: >-
      x is multiplied by 1 + erf before it is halved, so results above half the largest number overflow.
    repro: |
      import paddle
      import paddle.nn.functional as F
      assert F.gelu(paddle.to_tensor([3e38])).isfinite()

  log-sigmoid-loses-tail:
    ops: [log_sigmoid]
    where: values != "small"
    findings: [inaccurate]
    subjects: [out]
    ceiling: 5e15
    versions: ">=3.3"
    cause: >-
      It takes log(1 + exp(-x)) without log1p, so the result for a positive x has an absolute error of one epsilon.
    repro: |
      import paddle
      import paddle.nn.functional as F
      assert F.log_sigmoid(paddle.to_tensor([20.0])) < 0  # -2.06e-9

  log-sigmoid-nan-at-minus-infinity:
    ops: [log_sigmoid]
    where: values.startswith("-inf_") or values == "pairs"
    findings: [non_finite]
    subjects: [out]
    versions: ">=3.3"
    cause: >-
      The shift by max(-x, 0) subtracts infinity from itself.
    repro: |
      import paddle
      import paddle.nn.functional as F
      assert F.log_sigmoid(paddle.to_tensor([-float("inf")])) == -float("inf")

  log-softmax-clamped:
    ops: [log_softmax]
    where: values in ("x8", "x300", "dense", "ladder", "scattered", "outlier", "ascending", "descending",
      "wide_range", "extreme", "dyadic")
    findings: [inaccurate]
    subjects: [out]
    ceiling: 2e15
    versions: ">=3.3"
    cause: >-
      x - max(x) is clamped at -64, so no result is much below that.
    repro: |
      import paddle
      import paddle.nn.functional as F
      assert F.log_softmax(paddle.to_tensor([0.0, -100.0]))[1] == -100

  log-softmax-clamps-minus-infinity:
    ops: [log_softmax]
    where: values.startswith("-inf_") or values == "pairs"
    findings: [non_finite]
    subjects: [out]
    versions: ">=3.3"
    cause: >-
      x - max(x) is clamped at -64, so a masked element gets a finite log-probability.
    repro: |
      import paddle
      import paddle.nn.functional as F
      assert F.log_softmax(paddle.to_tensor([0.0, -float("inf")]))[1].isinf()

  log-softmax-quadratic-time:
    ops: [log_softmax]
    where: length(x, axis) > 30000
    findings: [timeout]
    sometimes: true
    versions: ">=3.3"
    cause: >-
      The time grows with the square of the axis length: 0.2 s for 4,099 by 3, and 2.6 s for 16,399 by 3.
    repro: |
      import time
      import paddle
      import paddle.nn.functional as F
      def seconds(length):
          x, start = paddle.ones([length, 3]), time.process_time()
          F.log_softmax(x, 0)
          return time.process_time() - start
      assert seconds(8000) < 24 * seconds(1000)

  softmax-clamped:
    ops: [softmax]
    where: values in ("x8", "x300", "dense", "ladder", "scattered", "outlier", "ascending", "descending",
      "wide_range", "extreme", "dyadic") or values.startswith("-inf_") or values == "pairs"
    findings: [inaccurate]
    subjects: [out]
    ceiling: 1e280
    versions: ">=3.3"
    cause: >-
      x - max(x) is clamped at -64, so no probability is much below 1.6e-28, not even a masked one.
    repro: |
      import paddle
      import paddle.nn.functional as F
      assert F.softmax(paddle.to_tensor([0.0, -float("inf")], "float64"))[1].item() == 0

  softmax-hides-nan-and-infinity:
    ops: [softmax]
    dtypes: [float32]
    where: values.startswith(("nan_", "inf_")) or values in ("pairs", "-inf_row")
    findings: [non_finite]
    subjects: [out]
    sometimes: true
    versions: ">=3.3"
    cause: >-
      The vectorised clamp replaces NaN with a number, so a row with NaN or +inf can come out finite.
    repro: |
      import paddle
      import paddle.nn.functional as F
      x = paddle.zeros([139])
      x[46] = float("nan")
      assert F.softmax(x).isnan().all()

  isclose-to-infinity:
    ops: [isclose]
    where: values.startswith(("inf_", "-inf_")) or values in ("pairs", "ladder", "scattered")
    findings: [inaccurate]
    ceiling: 1
    versions: ">=3.3"
    cause: >-
      An infinite y makes the tolerance infinite, and then everything is close to it.
    repro: |
      import paddle
      assert not paddle.isclose(paddle.to_tensor([1.0]), paddle.to_tensor([float("inf")]))

  conv3d-no-filters:
    ops: [conv3d]
    where: F == 0
    findings: [raised]
    error: size of filter at axis 0
    versions: ">=3.3"
    cause: >-
      A weight with no filters is refused.
    repro: |
      import paddle
      import paddle.nn.functional as F
      assert F.conv3d(paddle.ones([1, 2, 3, 3, 3]), paddle.ones([0, 2, 1, 1, 1])).shape[1] == 0

  conv3d-no-channels:
    ops: [conv3d]
    where: C == 0
    findings: [raised, shape]
    error: Broadcast dimension mismatch
    versions: ">=3.3"
    cause: >-
      With no input channels the result has no channels either, so the bias does not fit it.
    repro: |
      import paddle
      import paddle.nn.functional as F
      assert F.conv3d(paddle.ones([1, 0, 3, 3, 3]), paddle.ones([2, 0, 1, 1, 1])).shape[1] == 2

  fill-refuses-nan:
    ops: [fill]
    where: value != value
    findings: [raised]
    error: fill value should not be NaN
    versions: ">=3.3"
    cause: >-
      The kernel rejects NaN, which the documentation does not exclude.
    repro: |
      import paddle
      assert paddle.ones([1]).fill_(float("nan")).isnan()

  cast-rounds-twice:
    ops: [cast]
    dtypes: [float64]
    where: to in ("float16", "bfloat16")
    findings: [inaccurate]
    subjects: [out]
    ceiling: 2   # ulp, as the op is exact
    versions: ">=3.3"
    cause: >-
      float64 goes to 16 bits by way of float32, so a value just past a tie rounds the wrong way.
    repro: |
      import paddle
      assert paddle.to_tensor(1 + 2**-8 + 2**-40, "float64").cast("bfloat16").item() == 1.0078125

  cast-tiny-to-float16:
    ops: [cast]
    dtypes: [float64, float32, bfloat16]
    where: to == "float16" and values in ("ladder", "scattered", "extreme")
    findings: [inaccurate]
    subjects: [out]
    ceiling: 5000
    versions: ">=3.3"
    cause: >-
      Values from about 2e-27 to 6e-24 become float16 numbers as large as 1.2e-4, where 0 is right.
    repro: |
      import paddle
      assert paddle.to_tensor([5e-24]).cast("float16").item() == 0

  fmax-integers-through-floats:
    ops: [fmax]
    dtypes: [int64, int32]
    where: values == "limits"
    findings: [inaccurate]
    ceiling: 2e19   # the whole range of int64
    versions: ">=3.3"
    cause: >-
      Integers are compared and returned by way of a float, which rounds them, and wraps the largest round to the
      smallest.
    repro: |
      import paddle
      assert paddle.fmax(paddle.to_tensor([2**24 + 1], "int32"), paddle.zeros([1], "int32")).item() == 2**24 + 1

  lerp-no-weight-gradient:
    ops: [lerp]
    where: grad and "weight" not in frozen
    findings: [no_gradient, no_backward]
    subjects: [grad_weight]
    versions: ">=3.3"
    cause: >-
      The backward gives gradients for x and y only.
    repro: |
      import paddle
      weight = paddle.to_tensor([0.5], stop_gradient=False)
      assert not paddle.lerp(paddle.zeros([1]), paddle.ones([1]), weight).stop_gradient

  multiply-complex-second-derivative:
    ops: [multiply]
    dtypes: [complex128, complex64]
    checks: [double_gradient]
    findings: [inaccurate]
    subjects: [grad2_x, grad2_y]
    ceiling: 1e8
    versions: ">=3.3"
    cause: >-
      The double backward multiplies the upstream gradient by the tangent without conjugating the tangent.
    repro: |
      import paddle
      x, y = (paddle.to_tensor([1 + 0j], stop_gradient=False) for _ in range(2))
      (grad_x,) = paddle.grad(x * y, x, paddle.to_tensor([1 + 0j]), create_graph=True)  # conj(y)
      assert paddle.grad(grad_x, y, paddle.to_tensor([1j]))[0].item() == -1j

  swiglu-multiplies-first:
    ops: [swiglu]
    where: values in ("ladder", "scattered")
    findings: [non_finite]
    subjects: [out]
    versions: ">=3.3"
    cause: >-
      x * y is taken before the sigmoid, and overflows where the result is 0.
    repro: |
      import paddle
      import paddle.nn.functional as F
      assert F.swiglu(paddle.to_tensor([-1e30]), paddle.to_tensor([1e30])) == 0

  embedding-gradient-sums-in-16-bits:
    ops: [embedding]
    dtypes: [float16, bfloat16]
    where: grad and index.size > 4 * V
    findings: [inaccurate]
    subjects: [grad_weight]
    ceiling: 600
    versions: ">=3.3"
    cause: >-
      The backward adds each row into a 16-bit gradient.
    repro: |
      import paddle
      import paddle.nn.functional as F
      weight = paddle.ones([1, 1], "bfloat16", requires_grad=True)
      out = F.embedding(paddle.zeros([1000], "int64"), weight)
      assert paddle.grad(out, weight)[0].item() == 1000

  index-add-sums-in-float16:
    ops: [index_add]
    dtypes: [float16]
    where: N > 1
    findings: [inaccurate]
    subjects: [out]
    ceiling: 2000
    versions: ">=3.3"
    cause: >-
      Each repeat of an index is added into the float16 result, with a rounding every time.
    repro: |
      import paddle
      x, source = paddle.zeros([1], "float16"), paddle.ones([3000], "float16")
      assert paddle.index_add(x, paddle.zeros([3000], "int64"), 0, source).item() == 3000

  index-select-gradient-negative-index:
    ops: [index_select]
    where: grad and values == "negative_index"
    findings: [inaccurate, non_finite, crashed, timeout]
    ceiling: 1e17
    sometimes: true
    versions: ">=3.3"
    cause: >-
      The forward counts a negative index from the end. The backward does not, and writes before the start of the
      gradient, which corrupts the heap.
    repro: |
      import paddle
      x = paddle.ones([3], requires_grad=True)
      assert paddle.grad(paddle.index_select(x, paddle.to_tensor([-1])), x)[0].tolist() == [0, 0, 1]

  index-select-gradient-sums-in-bfloat16:
    ops: [index_select]
    dtypes: [bfloat16]
    where: grad and N > 4 * length(x, axis)
    findings: [inaccurate]
    subjects: [grad_x]
    ceiling: 600
    versions: ">=3.3"
    cause: >-
      The backward adds each repeat of an index into a bfloat16 gradient.
    repro: |
      import paddle
      x = paddle.ones([1], "bfloat16", requires_grad=True)
      assert paddle.grad(paddle.index_select(x, paddle.zeros([1000], "int64")), x)[0].item() == 1000

  kl-div-no-target-gradient:
    ops: [kl_div]
    where: grad and "target" not in frozen
    findings: [no_gradient, no_backward]
    subjects: [grad_target]
    versions: ">=3.3"
    cause: >-
      The backward gives a gradient for the input only.
    repro: |
      import paddle
      import paddle.nn.functional as F
      target = paddle.to_tensor([0.5], stop_gradient=False)
      assert not F.kl_div(paddle.zeros([1]), target).stop_gradient

  layer-norm-gradient-ignores-frozen-weight:
    ops: [layer_norm]
    where: grad and "weight" in frozen
    findings: [inaccurate]
    subjects: [grad_x]
    ceiling: 1e9
    versions: ">=3.3"
    cause: >-
      When the weight needs no gradient, the backward does not apply it to the gradient of x.
    repro: |
      import paddle
      import paddle.nn.functional as F
      def grad_x(frozen):
          x = paddle.to_tensor([[0.0, 1.0, 3.0]], stop_gradient=False)
          weight = paddle.to_tensor([1.0, 2.0, 8.0], stop_gradient=frozen)
          F.layer_norm(x, [3], weight).sum().backward()
          return x.grad
      assert paddle.allclose(grad_x(True), grad_x(False))

  layer-norm-float32-epsilon:
    ops: [layer_norm]
    dtypes: [float64]
    findings: [inaccurate]
    subjects: [out, grad_x, grad_weight]
    ceiling: 2e7
    versions: ">=3.3"
    cause: >-
      Epsilon is rounded to float32, which changes it by 2.5e-8 of itself.
    repro: |
      import paddle
      import paddle.nn.functional as F
      out = F.layer_norm(paddle.to_tensor([[-1e-3, 1e-3]], "float64"), [2])
      assert abs(out[0, 1].item() - 11**-0.5) < 1e-14

  layer-norm-refuses-one-axis:
    ops: [layer_norm]
    where: x.ndim == 1
    findings: [raised]
    error: begin_norm_axis
    versions: ">=3.3"
    cause: >-
      An input with no batch axis is refused, which the documentation does not say.
    repro: |
      import paddle
      import paddle.nn.functional as F
      F.layer_norm(paddle.ones([5]), [5])

  layer-norm-refuses-large-epsilon:
    ops: [layer_norm]
    where: eps > 1e-3
    findings: [raised]
    error: should be between0.0 and 0.001
    versions: ">=3.3"
    cause: >-
      An epsilon above 0.001 is refused, which the documentation does not say.
    repro: |
      import paddle
      import paddle.nn.functional as F
      F.layer_norm(paddle.ones([2, 5]), [5], epsilon=0.01)

  logsumexp-nan-at-infinity:
    ops: [logsumexp]
    where: values.startswith("inf_") or values in ("-inf_row", "-inf_prefix", "pairs")
    findings: [non_finite]
    subjects: [out]
    versions: ">=3.3"
    cause: >-
      An infinite maximum is subtracted from itself.
    repro: |
      import paddle
      assert paddle.logsumexp(paddle.full([2], -float("inf"))) == -float("inf")

  max-of-nothing:
    ops: [max]
    where: length(x, axis) == 0
    findings: [not_raised]
    versions: ">=3.3"
    cause: >-
      The maximum of no elements is returned as a tensor, where there is no right value.
    repro: |
      import paddle
      try:
          out = paddle.amax(paddle.zeros([0, 5]), 0)
      except ValueError:
          out = None
      assert out is None

  max-gradient-quadratic-time:
    ops: [max]
    where: grad and length(x, axis) > 30000
    findings: [timeout]
    sometimes: true
    versions: ">=3.3"
    cause: >-
      The time of amax's backward grows with the square of the axis length.
    repro: |
      import time
      import paddle
      def seconds(length):
          x, start = paddle.ones([1, length], requires_grad=True), time.process_time()
          paddle.amax(x, -1).backward()
          return time.process_time() - start
      assert seconds(8000) < 24 * seconds(1000)

  isclose-adds-slack:
    ops: [isclose]
    dtypes: [float64]
    where: values == "near_one"
    findings: [inaccurate]
    ceiling: 1
    sometimes: true
    versions: ">=3.3"
    cause: >-
      A difference up to 1e-15 past the tolerance still counts as close.
    repro: |
      import paddle
      assert not paddle.isclose(paddle.to_tensor([1e-16], "float64"), paddle.zeros([1], "float64"), 0.0, 0.0)

  cumprod-gradient-cubic-time:
    ops: [cumprod]
    where: grad and length(x, axis) > 1000
    findings: [timeout]
    sometimes: true
    versions: ">=3.3"
    cause: >-
      The time of the backward grows with the cube of the axis length: 0.3 s for 1,000 elements, and 2.2 s for 2,000.
    repro: |
      import time
      import paddle
      def seconds(length):
          x, start = paddle.ones([length], requires_grad=True), time.process_time()
          paddle.cumprod(x, 0).sum().backward()
          return time.process_time() - start
      assert seconds(1200) < 48 * seconds(150)

  matmul-gradient-transposed-vector:
    ops: [matmul]
    where: grad and (x.ndim == 1 and transpose_x or y.ndim == 1 and transpose_y)
    findings: [raised]
    error: dimension is out of bound
    versions: ">=3.3"
    cause: >-
      The forward ignores the transpose flag of a vector, as documented. The backward does not.
    repro: |
      import paddle
      paddle.matmul(paddle.ones([3], requires_grad=True), paddle.ones([3, 4], requires_grad=True), True).sum().backward()

  matmul-gradient-unequal-ranks:
    ops: [matmul]
    where: grad and x.ndim != y.ndim and min(x.ndim, y.ndim) > 2
    findings: [raised]
    error: Input dimension size should be equal
    versions: ">=3.3"
    cause: >-
      The backward fails to sum over a broadcast batch axis when both operands have batch axes, but not the same
      number.
    repro: |
      import paddle
      (paddle.ones([2, 5, 3], requires_grad=True) @ paddle.ones([3, 2, 3, 4], requires_grad=True)).sum().backward()

  matmul-second-derivative-of-vectors:
    ops: [matmul]
    checks: [double_gradient]
    where: min(x.ndim, y.ndim) == 1
    findings: [shape, raised]
    subjects: [grad2_out]
    error: In operator matmul
    versions: ">=3.3"
    cause: >-
      The double backward mistakes the shape of a vector: a dot product gets a result of shape [1], and a vector times
      a transposed batch raises.
    repro: |
      import paddle
      x, y, upstream = (paddle.ones(shape, requires_grad=True) for shape in ([3], [3], []))
      gradients = paddle.grad(x @ y, [x, y], upstream, create_graph=True)
      assert paddle.grad(gradients, upstream)[0].ndim == 0

  matmul-complex-second-derivative:
    ops: [matmul]
    dtypes: [complex64]
    checks: [double_gradient]
    findings: [inaccurate]
    subjects: [grad2_x, grad2_y]
    ceiling: 1e6
    versions: ">=3.3"
    cause: >-
      The double backward misplaces a conjugation, so an imaginary tangent gives the wrong sign.
    repro: |
      import paddle
      x, y = (paddle.to_tensor([[1 + 0j]], stop_gradient=False) for _ in range(2))
      gradients = paddle.grad(x @ y, [x, y], paddle.to_tensor([[1 + 0j]]), create_graph=True)  # conj(y), conj(x)
      assert paddle.grad(gradients, [x, y], [paddle.to_tensor([[1j]])] * 2)[1].item() == -1j

  eigh-gradient-mixes-batches:
    ops: [eigh]
    where: grad and x.ndim > 2
    findings: [inaccurate]
    subjects: [grad_x]
    ceiling: 3e9
    versions: ">=3.3"
    cause: >-
      In a batch, the backward takes every matrix's eigenvalue gradients from the first matrix.
    repro: |
      import paddle
      x = paddle.to_tensor([[[1.0, 0.0], [0.0, 2.0]]] * 2, stop_gradient=False)
      upstream = paddle.to_tensor([[1.0, 2.0], [3.0, 4.0]])
      assert paddle.grad(paddle.linalg.eigh(x)[0], x, upstream)[0][1].diagonal().tolist() == [3, 4]

  eigh-gradient-repeated-eigenvalues:
    ops: [eigh]
    where: grad and values in ("all_zero", "constant", "zeros", "ties")
    findings: [non_finite]
    subjects: [grad_x]
    versions: ">=3.3"
    cause: >-
      The backward divides by the gaps between eigenvalues even when the eigenvectors are unused.
    repro: |
      import paddle
      x = paddle.eye(2, requires_grad=True)
      assert paddle.grad(paddle.linalg.eigh(x)[0].sum(), x)[0].isfinite().all()  # the gradient of the trace

  eigh-empty-complex:
    ops: [eigh]
    dtypes: [complex128, complex64]
    where: size == 0
    findings: [dtype]
    subjects: [eigenvalues]
    versions: ">=3.3"
    cause: >-
      The eigenvalues of an empty complex input are complex.
    repro: |
      import paddle
      assert paddle.linalg.eigh(paddle.zeros([0, 3, 3], "complex64"))[0].dtype == paddle.float32
