# What Paddle gets wrong on the CPU. Each repro asserts the right behaviour, and so fails today.
version: 1
issues:
  abs-complex-second-derivative-raises:
    ops: [abs]
    dtypes: [complex64]
    where: grad == 2
    findings: [raised]
    error: not supported when casting
    versions: ">=3.3"
    cause: >-
      abs_double_grad is registered as taking a real tangent, but the tangent is complex. The cast that this calls for
      is not implemented for complex tensors.
    repro: |
      import paddle
      x, upstream = (paddle.to_tensor([each], stop_gradient=False) for each in (1 + 1j, 1.0))
      (slope,) = paddle.grad(x.abs(), x, upstream, create_graph=True)
      paddle.grad(slope, upstream)

  abs-no-int8-kernel:
    ops: [abs]
    dtypes: [int8]
    findings: [unsupported]
    versions: ">=3.3"
    cause: >-
      The CPU build registers no kernel for int8.

  adamw-bias-correction-cancels:
    ops: [adamw, adamw_amsgrad]
    dtypes: [float32]
    where: 1 < step < 10
    data: abs(param) < lr
    findings: [inaccurate]
    subjects: [new_param]
    ceiling: 10
    versions: ">=3.3"
    sometimes: true
    cause: >-
      The op takes beta2 ** step in float32, and 1 less that has three digits fewer in the first steps. It shows where
      the parameter is smaller than its update.
    repro: |
      import paddle
      power = paddle.to_tensor(0.999**3, "float32")
      assert abs((1 - power).item() / (1 - 0.999**3) - 1) < 1e-6

  adamw-float32-decay:
    ops: [adamw, adamw_amsgrad]
    dtypes: [float64]
    where: weight_decay == 0.01
    findings: [inaccurate]
    subjects: [new_param]
    ceiling: 1.2e6
    versions: ">=3.3"
    cause: >-
      The weight decay reaches the kernel as float32.
    repro: |
      import paddle
      param = paddle.create_parameter([1], "float64", default_initializer=paddle.nn.initializer.Constant(1))
      (param * 0).backward()
      paddle.optimizer.AdamW(0.5, parameters=[param], weight_decay=0.01).step()
      assert abs(param.item() - 0.995) < 1e-14

  adaptive-avg-pool-float16-count:
    ops: [adaptive_avg_pool2d, adaptive_avg_pool3d]
    dtypes: [float16]
    where: H * W > 1024
    findings: [inaccurate]
    subjects: [out]
    ceiling: 3
    sometimes: true
    versions: ">=3.3"
    cause: >-
      The number of elements in a bin is rounded to float16. Past 65,504 it is infinite, and the average is 0.
    repro: |
      import paddle
      import paddle.nn.functional as F
      assert F.adaptive_avg_pool2d(paddle.ones([1, 1, 256, 256], "float16"), 1).item() == 1

  adaptive-log-softmax-empty-batch-has-no-backward:
    ops: [adaptive_log_softmax_with_loss]
    where: grad and N == 0
    findings: [no_backward]
    versions: ">=3.3"
    cause: >-
      For an empty batch the result is a fresh tensor of zeros, with no tie to the inputs.
    repro: |
      import paddle
      import paddle.nn.functional as F
      head, tail = paddle.ones([1, 2], requires_grad=True), [paddle.ones([1, 1])] * 2
      _, loss = F.adaptive_log_softmax_with_loss(paddle.ones([0, 1]), paddle.ones([0], "int64"), head, [tail], [1, 2])
      assert not loss.stop_gradient

  adaptive-log-softmax-offset-clipped:
    ops: [adaptive_log_softmax_with_loss]
    data: largest > 8
    findings: [inaccurate]
    subjects: [output, loss]
    ceiling: 3e14
    versions: ">=3.3"
    cause: >-
      Large features spread the logits, and log_softmax raises each to at most 64 below its row's largest.
    repro: |
      import paddle
      import paddle.nn.functional as F
      head, tail = paddle.to_tensor([[-0.1, 0.0]]), [paddle.ones([1, 1])] * 2
      output, _ = F.adaptive_log_softmax_with_loss(paddle.full([1, 1], 1e3), paddle.to_tensor([0]), head, [tail], [1, 2])
      assert output < -99

  add-rms-norm-untracked-residual:
    ops: [add_rms_norm]
    where: '"x" in frozen and "weight" in frozen'
    findings: [no_backward]
    versions: ">=3.3"
    cause: >-
      The residual is not a differentiable input of the op.
    repro: |
      import paddle
      from paddle.incubate.nn.functional import fused_rms_norm
      residual = paddle.ones([2, 3], requires_grad=True)
      assert not fused_rms_norm(paddle.ones([2, 3]), paddle.ones([3]), None, 1e-6, residual=residual)[0].stop_gradient

  add-and-renorm-no-16-bit-kernels:
    ops: [add_scaled, embedding_max_norm]
    dtypes: [float16, bfloat16]
    findings: [unsupported]
    versions: ">=3.3"
    cause: >-
      The CPU build registers no add or p_norm kernel for float16 or bfloat16.

  addmm-float32-scalars:
    ops: [addmm]
    dtypes: [float64]
    where: float(np.float32(alpha)) != alpha or float(np.float32(beta)) != beta
    findings: [inaccurate]
    ceiling: 2e9
    versions: ">=3.3"
    cause: >-
      alpha and beta are passed as float32, so a float64 result has only seven digits.
    repro: |
      import paddle
      one = paddle.ones([1, 1], "float64")
      assert paddle.addmm(0 * one, one, one, alpha=0.1).item() == 0.1

  allclose-to-infinity:
    ops: [allclose]
    where: values.startswith(("inf_", "-inf_"))
    findings: [inaccurate]
    ceiling: 1
    versions: ">=3.3"
    cause: >-
      An infinite y makes the tolerance infinite, and then everything is close to it.
    repro: |
      import paddle
      assert not paddle.allclose(paddle.to_tensor([1.0]), paddle.to_tensor([float("inf")]))

  amsgrad-maximum-drops-nan:
    ops: [adamw_amsgrad]
    data: has_nan
    findings: [non_finite]
    subjects: [new_max_exp_avg_sq]
    versions: ">=3.3"
    sometimes: true
    cause: >-
      The running maximum is Eigen's cwiseMax, which can skip NaN.
    repro: |
      import paddle
      nan, zero, one = (lambda v=v: paddle.full([32], v) for v in (float("nan"), 0.0, 1.0))
      most, rate, powers = nan(), paddle.to_tensor([0.1]), [paddle.to_tensor([0.9]) for _ in "12"]
      tensors = one(), one(), rate, zero(), zero(), most, *powers, None, None
      paddle._C_ops.adamw_(*tensors, 0.9, 0.9, 1e-8, 1.0, 0.0, True, False, 1000, False, False, True)
      assert most.isnan().all()

  argmax-and-mode-of-nothing:
    ops: [argmax, argmin, mode]
    where: length(x, axis) == 0
    findings: [not_raised]
    versions: ">=3.3"
    cause: >-
      Nothing checks that the axis has an element. argmax and argmin return early for an empty input, with indices that
      were never written, and mode gives 0 at index 0.
    repro: |
      import paddle
      try:
          paddle.argmax(paddle.zeros([3, 0]), 1)
      except (ValueError, IndexError, RuntimeError):
          pass
      else:
          raise AssertionError("no error")

  argmax-scalar-keepdim-shape:
    ops: [argmax, argmin]
    where: ndim == 0 and keepdim
    findings: [shape]
    versions: ">=3.3"
    cause: >-
      With keepdim, ArgMinMaxInferMeta puts a 1 in place of the reduced axis, even for a 0-d input that has none.
    repro: |
      import paddle
      assert paddle.argmax(paddle.to_tensor(1.0), -1, keepdim=True).shape == []

  argmax-skips-nan:
    ops: [argmax, argmin]
    dtypes: [float64, float32]
    data: has_nan
    findings: [inaccurate]
    ceiling: 10000
    versions: ">=3.3"
    cause: >-
      The kernel uses Eigen's argmax and argmin, which pass over NaN. So the index is that of a number, although max and
      min give NaN.
    repro: |
      import paddle
      assert paddle.argmax(paddle.to_tensor([1.0, float("nan"), 2.0])) == 1

  asinh-acosh-gradient-nan:
    ops: [acosh, asinh]
    dtypes: [float32]
    where: grad and values == "extreme"
    findings: [non_finite]
    subjects: [grad_x]
    sometimes: true
    versions: ">=3.3"
    cause: >-
      x * x overflows past 1.8e19, and the vectorised root of infinity is NaN.
    repro: |
      import paddle
      x = paddle.full([33], 1e20, requires_grad=True)
      assert paddle.grad(x.asinh(), x)[0].isfinite().all()

  attention-causal-mask-leaks:
    ops: [attention]
    where: is_causal and (not MASK or omitted) and values in ("x300", "ladder", "scattered")
    findings: [inaccurate]
    ceiling: 5e16
    versions: ">=3.3"
    cause: >-
      The causal mask only subtracts 10,000, so a query attends to a later key whose logit is higher by that much.
    repro: |
      import paddle
      import paddle.nn.functional as F
      query, key = paddle.ones([1, 2, 1, 1]), paddle.to_tensor([1.0, 2e4]).reshape([1, 2, 1, 1])
      assert F.scaled_dot_product_attention(query, key, key, is_causal=True)[0, 0].item() == 1

  attention-fully-masked-rows:
    ops: [attention]
    where: not omitted and (MASK == 3 or MASK == 4 and is_causal)
    findings: [non_finite, inaccurate]
    ceiling: 1e300
    versions: ">=3.3"
    cause: >-
      A boolean mask is added as -inf, so for a query that sees no key the softmax subtracts -inf from itself. The
      backward spreads that NaN to the gradients of all keys and values. A vectorised clamp may turn it into a mean.
    repro: |
      import paddle
      import paddle.nn.functional as F
      x = paddle.ones([1, 2, 1, 4], "float64")
      assert (F.scaled_dot_product_attention(x, x, x, paddle.zeros([2, 2], "bool")) == 0).all()

  attention-softmax-clamped:
    ops: [attention]
    where: values in ("ties", "zeros", "dyadic")
    findings: [inaccurate]
    subjects: [out]
    ceiling: 1e280
    versions: ">=3.3"
    cause: >-
      The softmax clamps its argument at -64, so even a masked key weighs 1.6e-28. It shows where the other values are
      0.
    repro: |
      import paddle
      import paddle.nn.functional as F
      x = paddle.to_tensor([0.0, 1.0]).reshape([1, 2, 1, 1])
      assert F.scaled_dot_product_attention(x, x, x, paddle.to_tensor([[True, False]] * 2))[0, 0].item() == 0

  attention-softmax-hides-infinity:
    ops: [attention]
    dtypes: [float32]
    data: has_nan or has_inf
    findings: [non_finite, inaccurate]
    subjects: [out]
    ceiling: 1e7
    sometimes: true
    versions: ">=3.3"
    cause: >-
      The softmax's vectorised clamp replaces NaN with a number, so a row with an infinite logit comes out as a plain
      mean of the values.
    repro: |
      import paddle
      import paddle.nn.functional as F
      key, value = paddle.zeros([1, 131, 1, 1]), paddle.zeros([1, 131, 1, 1])
      key[0, 0], value[0, 0] = float("inf"), 1
      assert not F.scaled_dot_product_attention(paddle.ones([1, 1, 1, 1]), key, value).item() < 1

  avg-pool-divisor-override-at-edges:
    ops: [avg_pool2d, pool3d]
    where: divisor_override and (padding != 0 or ceil_mode)
    findings: [inaccurate]
    ceiling: 3e17
    versions: ">=3.3"
    cause: >-
      divisor_override rescales the average by the whole window's size, although a window at the edge was divided by
      a smaller count.
    repro: |
      import paddle
      import paddle.nn.functional as F
      assert F.avg_pool2d(paddle.ones([1, 1, 2, 2]), 2, padding=1, divisor_override=1).sum() == 4

  avg-pool-divisor-override-rounds-thrice:
    ops: [avg_pool2d, pool3d]
    dtypes: [float16]
    where: divisor_override
    findings: [inaccurate, non_finite]
    subjects: [out]
    ceiling: 5
    versions: ">=3.3"
    cause: >-
      The average is rounded to float16, then multiplied by the window's size and divided by divisor_override in
      float16.
    repro: |
      import paddle
      import paddle.nn.functional as F
      assert F.avg_pool2d(paddle.full([1, 1, 2, 2], 2e4, "float16"), 2, divisor_override=4).item() == 2e4

  avg-pool-float64-gradient-in-float32:
    ops: [adaptive_avg_pool2d, adaptive_avg_pool3d, avg_pool2d, pool3d]
    dtypes: [float64]
    where: grad
    findings: [inaccurate]
    subjects: [grad_x]
    ceiling: 30
    versions: ">=3.3"
    cause: >-
      The backward holds the reciprocal of the window's size in float32.
    repro: |
      import paddle
      import paddle.nn.functional as F
      x = paddle.ones([1, 1, 3, 3], "float64", requires_grad=True)
      assert abs(paddle.grad(F.avg_pool2d(x, 3), x)[0].sum().item() - 1) < 1e-12

  batch-norm-double-backward-frozen-input:
    ops: [batch_norm]
    where: grad == 2 and "x" in frozen
    findings: [raised]
    error: shall not be nullptr
    versions: ">=3.3"
    cause: >-
      The double backward allocates the input's gradient whether or not it is asked for.
    repro: |
      import paddle
      norm = paddle.nn.BatchNorm1D(2)
      first = paddle.grad(norm(paddle.randn([3, 2])).square().sum(), [norm.weight, norm.bias], create_graph=True)
      (first[0] + first[1]).sum().backward()

  batch-norm-double-backward-in-inference:
    ops: [batch_norm]
    where: grad == 2 and not training
    findings: [raised]
    error: is_test = True
    versions: ">=3.3"
    cause: >-
      The double backward refuses the inference mode that the first accepts.
    repro: |
      import paddle
      import paddle.nn.functional as F
      x, ones = paddle.randn([3, 2], requires_grad=True), paddle.ones([2])
      (first,) = paddle.grad(F.batch_norm(x, ones, ones, ones, ones).square().sum(), x, create_graph=True)
      first.sum().backward()

  batch-norm-strided-statistics:
    ops: [batch_norm]
    where: training and layout == "strided"
    findings: [inaccurate]
    subjects: [new_mean]
    ceiling: 1e15
    versions: ">=3.3"
    cause: >-
      A strided running mean is copied to contiguous memory, and only the copy is updated.
    repro: |
      import paddle
      import paddle.nn.functional as F
      mean = paddle.zeros([4])[::2]
      F.batch_norm(paddle.ones([3, 2]), mean, paddle.ones([2]), training=True)
      assert mean[0] > 0

  binary-cross-entropy-no-target-gradient:
    ops: [binary_cross_entropy, binary_cross_entropy_with_logits]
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
      assert not F.binary_cross_entropy(paddle.full([1], 0.25), target).stop_gradient

  binary-no-16-bit-kernels:
    ops: [allclose, clip, complex, equal_all, fmin, full_batch_size_like, gammainc, gammaincc, heaviside, hypot,
      increment, logaddexp, logical_and, logical_not, logical_or, logical_xor, logspace, meshgrid, nextafter, vander,
      where]
    dtypes: [float16, bfloat16]
    findings: [unsupported]
    versions: ">=3.3"
    cause: >-
      The CPU build registers no kernel for float16 or bfloat16.

  binary-no-float16-kernels:
    ops: [maximum, minimum, pow, subtract]
    kernels: [paddle, paddle_scalar]
    dtypes: [float16]
    findings: [unsupported]
    versions: ">=3.3"
    cause: >-
      The CPU build registers no kernel for float16.

  bincount-empty-dtype:
    ops: [bincount]
    where: N == 0 and not omitted
    findings: [dtype]
    versions: ">=3.3"
    cause: >-
      BincountInner's early return for an empty input fills the result with int64 zeros, whatever the weights' dtype.
    repro: |
      import paddle
      assert paddle.bincount(paddle.zeros([0], "int64"), paddle.zeros([0]), 2).dtype == paddle.float32

  bmm-empty-sum-unwritten:
    ops: [bmm]
    where: K == 0 and B * M * N > 0
    findings: [unwritten, inaccurate, non_finite]
    subjects: [out]
    ceiling: 1e300   # any number
    sometimes: true
    versions: ">=3.3"
    cause: >-
      With an empty operand the kernel returns at once, so a result that should be zeros is whatever its memory held.
    repro: |
      import paddle
      for _ in range(20):
          paddle.full([3, 5, 7], 7.0)  # freed at once
          assert (paddle.bmm(paddle.ones([3, 5, 0]), paddle.ones([3, 0, 7])) == 0).all()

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

  cast-float8-rounds-twice:
    ops: [cast]
    dtypes: [float64]
    where: to.startswith("float8")
    findings: [inaccurate]
    subjects: [out]
    ceiling: 2   # ulp, as the op is exact
    versions: ">=3.3"
    cause: >-
      float64 goes to float8 by way of float32, so a value just past a tie rounds the wrong way.
    repro: |
      import paddle
      assert paddle.to_tensor(1 + 2**-4 + 2**-40, "float64").cast("float8_e4m3fn").cast("float32").item() == 1.125

  cast-nan-to-e4m3fn:
    ops: [cast]
    where: to == "float8_e4m3fn" and (values == "pairs" or values.startswith("nan_"))
    findings: [non_finite]
    subjects: [out]
    versions: ">=3.3"
    cause: >-
      NaN is saturated along with the large numbers, and becomes 448.
    repro: |
      import paddle
      assert paddle.to_tensor([float("nan")]).cast("float8_e4m3fn").cast("float32").isnan()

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
    where: to == "float16"
    data: abs(x) < 1e-23
    findings: [inaccurate]
    subjects: [out]
    ceiling: 5000
    versions: ">=3.3"
    cause: >-
      For a value under 6.6e-24, float16's constructor shifts a 64-bit mantissa by 64 or more, and the count wraps
      round. Values from about 2e-27 up become numbers as large as 1.2e-4, where 0 is right.
    repro: |
      import paddle
      assert paddle.to_tensor([5e-24]).cast("float16").item() == 0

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

  cdist-float32-root:
    ops: [cdist]
    dtypes: [float64]
    where: p == 1.5
    findings: [inaccurate]
    ceiling: 3e8
    versions: ">=3.3"
    cause: >-
      p_norm takes the root with the exponent 1 / p rounded to float32.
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
      p_norm takes the maximum over the coordinates with Eigen's default reducer, which can skip NaN.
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

  celu-gradient-nan:
    ops: [celu]
    dtypes: [float64, float32]
    where: grad and values in ("x8", "x300", "offset", "dense", "wide_range", "extreme")
    findings: [non_finite]
    subjects: [grad_x]
    versions: ">=3.3"
    cause: >-
      The backward multiplies exp(x / alpha) by a mask, which gives NaN for a positive x where exp overflows.
    repro: |
      import paddle
      import paddle.nn.functional as F
      x = paddle.to_tensor([100.0], "float32", stop_gradient=False)
      (slope,) = paddle.grad(F.celu(x), x)
      assert slope == 1

  clip-gradient-at-equal-scalar-bounds:
    ops: [clip]
    where: grad and min == max
    data: x == min
    findings: [inaccurate]
    subjects: [grad_x, grad2_out]
    ceiling: 1e10
    versions: ">=3.3"
    cause: >-
      An x at either bound keeps its gradient, even where the bounds are equal and the result is constant.
    repro: |
      import paddle
      x = paddle.full([1], 0.5, requires_grad=True)
      assert paddle.grad(paddle.clip(x, 0.5, 0.5), x)[0] == 0

  clip-missing-bound-is-finite:
    ops: [clip]
    where: None in (min, max) and (values == "pairs" or values.startswith(("inf_", "-inf_")))
    findings: [non_finite]
    subjects: [out]
    versions: ">=3.3"
    cause: >-
      A bound of None becomes the largest finite number, which an infinity is then clipped to.
    repro: |
      import paddle
      assert paddle.clip(paddle.to_tensor([float("inf")]), min=0).isinf()

  clip-missing-integer-bound:
    ops: [clip]
    dtypes: [int64, int32]
    where: max is None and values == "limits"
    findings: [inaccurate]
    ceiling: 6e11
    versions: ">=3.3"
    cause: >-
      A max of None becomes a number short of the largest integer, by 2**7 in int32 and 2**39 in int64.
    repro: |
      import paddle
      assert paddle.clip(paddle.to_tensor([2**31 - 1], "int32"), min=0).item() == 2**31 - 1

  concat-no-bfloat16-backward:
    ops: [concat, split_with_num]
    dtypes: [bfloat16]
    where: grad
    findings: [unsupported]
    error: concat_grad
    versions: ">=3.3"
    cause: >-
      concat_grad, which is also a split's second derivative, has no bfloat16 kernel on the CPU.

  conv-no-channels-shape:
    ops: [conv1d, conv2d, conv3d]
    where: C == 0
    findings: [raised, shape]
    error: Broadcast dimension mismatch
    versions: ">=3.3"
    cause: >-
      ConvInferMeta gives the result no channels if the weight has no input channels, instead of one for each filter.
      The bias then does not fit it.
    repro: |
      import paddle
      import paddle.nn.functional as F
      assert F.conv2d(paddle.ones([1, 0, 3, 3]), paddle.ones([2, 0, 1, 1])).shape[1] == 2

  conv-refuses-no-filters:
    ops: [conv1d, conv2d, conv3d]
    where: F == 0
    findings: [raised]
    error: size of filter at axis 0
    versions: ">=3.3"
    cause: >-
      A weight with no filters is refused.
    repro: |
      import paddle
      import paddle.nn.functional as F
      assert F.conv2d(paddle.ones([1, 2, 3, 3]), paddle.ones([0, 2, 1, 1])).shape[1] == 0

  conv-same-padding-drops-dilation:
    ops: [conv1d, conv2d, conv3d]
    where: padding == "same" and dilation != 1
    findings: [inaccurate, non_finite]
    ceiling: 1e301
    versions: ">=3.3"
    cause: >-
      Working out "same" padding resets the dilation to 1, without a word.
    repro: |
      import paddle
      import paddle.nn.functional as F
      x = paddle.to_tensor([[[1.0, 0, 0, 0, 1]]])
      assert F.conv1d(x, paddle.ones([1, 1, 3]), padding="same", dilation=2)[0, 0, 2] == 2

  conv-second-derivative-frozen-input:
    ops: [conv1d, conv2d]
    checks: [double_gradient]
    where: '"x" in frozen'
    findings: [inaccurate]
    subjects: [grad2_out]
    ceiling: 1e7
    versions: ">=3.3"
    cause: >-
      Conv2dGradNodeFinal links the double backward to the upstream gradient only if x has a gradient. With x frozen, a
      second derivative by the first layer's weights silently loses that term.
    repro: |
      import paddle
      import paddle.nn.functional as F
      weight = paddle.ones([1, 1, 1, 1], requires_grad=True)
      (first,) = paddle.grad(F.conv2d(paddle.ones([1, 1, 1, 1]), weight) ** 2, weight, create_graph=True)
      assert paddle.grad(first + weight, weight)[0].item() == 3

  conv2d-transpose-no-second-derivative:
    ops: [conv2d_transpose]
    dtypes: [float64, float32]
    checks: [double_gradient]
    findings: [unsupported]
    versions: ">=3.3"
    cause: >-
      The CPU build registers no conv2d_transpose_double_grad.

  conv2d-transpose-second-derivative-frozen-input:
    ops: [conv2d_transpose]
    checks: [double_gradient]
    where: '"x" in frozen or "weight" in frozen'
    findings: [raised]
    error: Unable to fill empty grad inputs
    versions: ">=3.3"
    cause: >-
      The double backward tries to fill in the gradient of a frozen input's gradient, whose shape was never recorded.
    repro: |
      import paddle
      import paddle.nn.functional as F
      weight = paddle.ones([1, 1, 1, 1], requires_grad=True)
      (first,) = paddle.grad(F.conv2d_transpose(paddle.ones([1, 1, 1, 1]), weight) ** 2, weight, create_graph=True)
      assert paddle.grad(first, weight)[0].item() == 2

  copy-to-cuts-the-graph:
    ops: [copy_to]
    where: grad
    findings: [no_gradient, inaccurate]
    subjects: [grad_x, grad2_out]
    ceiling: 1e16
    versions: ">=3.3"
    cause: >-
      With copy=True and no change of place or dtype, the result is a deep copy, through which no gradient flows.
    repro: |
      import paddle
      x = paddle.ones([1], requires_grad=True)
      x.to("cpu", copy=True).sum().backward()
      assert x.grad is not None

  crop-gradient-of-empty-input:
    ops: [crop]
    where: grad and size == 0
    findings: [shape]
    subjects: [grad_x]
    versions: ">=3.3"
    cause: >-
      CropGradKernel and its shape inference take x and the upstream gradient in swapped order. The early return for an
      empty x keeps the inferred shape, which is the output's.
    repro: |
      import paddle
      x = paddle.ones([0, 5], requires_grad=True)
      out = paddle.crop(x, [0, 4])
      assert paddle.grad(out, x)[0].shape == [0, 5]

  crop-no-bool-kernel:
    ops: [crop]
    dtypes: [bool]
    findings: [unsupported]
    versions: ">=3.3"
    cause: >-
      The CPU build registers no kernel for bool.

  crop-rest-of-empty-axis:
    ops: [crop]
    where: size == 0 and -1 in shape
    findings: [raised]
    error: negative dimensions
    versions: ">=3.3"
    cause: >-
      For an empty input the kernel returns before it works out what -1 stands for, so the result keeps -1 as a length.
    repro: |
      import paddle
      assert paddle.crop(paddle.zeros([3, 0]), [-1, -1], [1, 0]).shape == [2, 0]

  cross-entropy-drops-nan:
    ops: [cross_entropy, softmax_with_cross_entropy, soft_cross_entropy]
    dtypes: [float32]
    data: has_nan or has_inf
    findings: [non_finite]
    subjects: [out, loss, softmax]
    versions: ">=3.3"
    sometimes: true
    cause: >-
      The vectorised clip at -64 turns a NaN into that bound, so a row with NaN or an infinite logit has a finite loss.
    repro: |
      import paddle
      import paddle.nn.functional as F
      x = paddle.zeros([1, 64])
      x[0, 20] = float("nan")
      assert F.cross_entropy(x, paddle.to_tensor([0])).isnan()

  cross-entropy-logits-clipped:
    ops: [adaptive_log_softmax_with_loss, cross_entropy, softmax_with_cross_entropy, soft_cross_entropy]
    data: largest > 32 or has_inf
    findings: [inaccurate, non_finite]
    subjects: [out, output, loss, softmax]
    ceiling: 1e280
    versions: ">=3.3"
    cause: >-
      A logit is raised to at most 64 below its row's largest, so no loss is much over 64 and no probability is zero.
    repro: |
      import paddle
      import paddle.nn.functional as F
      assert F.cross_entropy(paddle.to_tensor([[0.0, -100.0]]), paddle.to_tensor([1])) > 99

  cross-entropy-mean-counts-ignored-targets:
    ops: [cross_entropy]
    where: reduction == "mean" and ignore_index < 0 and IGNORED and "weight" in omitted
    findings: [inaccurate]
    subjects: [out, grad_x]
    ceiling: 1e15
    versions: ">=3.3"
    cause: >-
      Without class weights, ignored targets are left out of the mean's count only if ignore_index is not negative.
      With the default of -100, padding dilutes the loss and its gradient.
    repro: |
      import paddle
      import paddle.nn.functional as F
      loss = F.cross_entropy(paddle.zeros([2, 2]), paddle.to_tensor([0, -100]))
      assert abs(loss - 0.6931) < 1e-3

  cross-entropy-smoothing-assumes-classes-last:
    ops: [cross_entropy, soft_cross_entropy]
    where: label_smoothing and axis % x.ndim != x.ndim - 1
    findings: [raised, inaccurate, non_finite]
    ceiling: 1e16
    versions: ">=3.3"
    cause: >-
      one_hot and label_smooth work on the last axis, whatever `axis` is.
    repro: |
      import paddle
      x, target = paddle.zeros([1, 4, 1]), paddle.full([1, 4, 1], 0.25)
      loss = paddle.nn.functional.cross_entropy(x, target, soft_label=True, axis=1, label_smoothing=0.5)
      assert abs(loss - 1.3863) < 1e-3

  cross-entropy-smoothing-float32-labels:
    ops: [cross_entropy, soft_cross_entropy]
    dtypes: [float64]
    where: label_smoothing
    findings: [inaccurate]
    subjects: [out, grad_x]
    ceiling: 3e7
    sometimes: true
    versions: ">=3.3"
    cause: >-
      The targets are smoothed in float32, the type that one_hot gives. Soft targets keep their type, but the uniform
      share that is added to them is a float32.
    repro: |
      import math
      import paddle
      import paddle.nn.functional as F
      loss = F.cross_entropy(paddle.zeros([1, 5], "float64"), paddle.to_tensor([0]), label_smoothing=0.125)
      assert abs(loss.item() - math.log(5)) < 1e-14

  cross-entropy-smoothing-forgets-ignore-index:
    ops: [cross_entropy]
    where: label_smoothing and 0 <= ignore_index < length(x, axis)
    findings: [inaccurate, non_finite]
    subjects: [out, grad_x]
    ceiling: 1e15
    versions: ">=3.3"
    cause: >-
      Smoothing turns the targets into soft labels, for which ignore_index is not looked at.
    repro: |
      import paddle
      import paddle.nn.functional as F
      x, target = paddle.zeros([1, 2]), paddle.to_tensor([0])
      assert F.cross_entropy(x, target, ignore_index=0, reduction="sum", label_smoothing=0.1) == 0

  cross-entropy-smoothing-gives-ignored-targets-a-loss:
    ops: [cross_entropy]
    where: label_smoothing and reduction == "none" and 0 <= ignore_index < length(x, axis)
    findings: [inaccurate]
    subjects: [out]
    ceiling: 1e300   # the loss that is due is exactly 0, so any other is far over its budget
    versions: ">=3.3"
    cause: >-
      Smoothing turns the targets into soft labels, for which ignore_index is not looked at.
    repro: |
      import paddle
      import paddle.nn.functional as F
      x, target = paddle.zeros([1, 2]), paddle.to_tensor([0])
      assert F.cross_entropy(x, target, ignore_index=0, reduction="none", label_smoothing=0.1).item() == 0

  cross-entropy-smoothing-keeps-the-class-axis:
    ops: [cross_entropy]
    where: label_smoothing and reduction == "none"
    findings: [shape]
    subjects: [out]
    versions: ">=3.3"
    cause: >-
      Smoothing gives the targets the logits' rank, and so the losses are not squeezed.
    repro: |
      import paddle
      import paddle.nn.functional as F
      x, target = paddle.zeros([3, 2]), paddle.zeros([3], "int64")
      assert F.cross_entropy(x, target, reduction="none", label_smoothing=0.1).shape == [3]

  cross-entropy-smoothing-refuses-ignored-targets:
    ops: [cross_entropy]
    where: label_smoothing and IGNORED
    findings: [raised]
    error: Illegal index value
    versions: ">=3.3"
    cause: >-
      Smoothing passes the targets to one_hot, which refuses an ignore_index that is not a class.
    repro: |
      import paddle
      import paddle.nn.functional as F
      F.cross_entropy(paddle.zeros([2, 2]), paddle.to_tensor([0, -100]), label_smoothing=0.1)

  cross-entropy-tiny-total-weight:
    ops: [cross_entropy]
    where: reduction == "mean" and values == "subnormal"
    findings: [inaccurate]
    subjects: [out]
    ceiling: 1e15
    sometimes: true
    versions: ">=3.3"
    cause: >-
      The mean adds 1 to a total weight that equals zero, and `==` takes floats within 1e-15 to be equal.
    repro: |
      import paddle
      import paddle.nn.functional as F
      loss = F.cross_entropy(paddle.zeros([1, 2]), paddle.to_tensor([0]), paddle.full([2], 1e-16))
      assert abs(loss - 0.6931) < 1e-3

  cummax-scalar-backward:
    ops: [cummax]
    where: grad and ndim == 0
    findings: [crashed, raised]
    versions: ">=3.3"
    cause: >-
      CummaxGradKernel has no case for a 0-d tensor, and scatters along an axis that it lacks.
    repro: |
      import paddle
      x = paddle.to_tensor(2.0, stop_gradient=False)
      assert paddle.grad(paddle.cummax(x, -1)[0], x)[0] == 1

  cumprod-gradient-cubic-time:
    ops: [cumprod]
    where: grad and length(x, axis) > 1000
    findings: [timeout]
    sometimes: true
    versions: ">=3.3"
    cause: >-
      CumprodGradKernel multiplies out the factors between each input and each later output afresh, so its time is cubic
      in the axis length: 0.3 s for 1,000 elements, and 2.2 s for 2,000.
    repro: |
      import time
      import paddle
      def seconds(length):
          x, start = paddle.ones([length], requires_grad=True), time.process_time()
          paddle.cumprod(x, 0).sum().backward()
          return time.process_time() - start
      assert seconds(1200) < 48 * seconds(150)

  deform-conv2d-frozen-mask-crashes:
    ops: [deform_conv2d]
    where: '"mask" in frozen'
    findings: [crashed]
    versions: ">=3.3"
    cause: >-
      DeformableConvGradInferMeta sets the shape of the mask's gradient whenever there is a mask, through a null pointer
      if the mask is frozen.
    repro: |
      import paddle
      x, offset = paddle.ones([1, 1, 1, 1]), paddle.zeros([1, 2, 1, 1], requires_grad=True)
      paddle.vision.ops.deform_conv2d(x, offset, x, mask=x).sum().backward()

  deform-conv2d-frozen-offset-loses-mask-gradient:
    ops: [deform_conv2d]
    where: '"offset" in frozen'
    findings: [no_gradient, inaccurate]
    subjects: [grad_mask]
    ceiling: 1e10
    versions: ">=3.3"
    cause: >-
      The mask's gradient is worked out only together with the offset's.
    repro: |
      import paddle
      x, mask = paddle.ones([1, 1, 1, 1]), paddle.ones([1, 1, 1, 1], requires_grad=True)
      paddle.vision.ops.deform_conv2d(x, paddle.zeros([1, 2, 1, 1]), x, mask=mask).sum().backward()
      assert mask.grad.item() == 1

  dequantize-later-axes-unwritten:
    ops: [dequantize]
    where: scale.ndim == 1 and axis % x.ndim > 1
    findings: [unwritten, inaccurate, non_finite]
    subjects: [out]
    ceiling: 1e300   # any number
    sometimes: true
    versions: ">=3.3"
    cause: >-
      Only axes 0 and 1 are implemented. Any other gives no error, and a result that was never written.
    repro: |
      import paddle
      x, scale = paddle.full([2, 3, 4], 5, "int8"), paddle.full([4], 127.0)
      assert (paddle._legacy_C_ops.dequantize_linear(x, scale, paddle.zeros([4]), "quant_axis", 2) == 5).all()

  det-gradient-singular:
    ops: [det]
    where: grad
    data: N > 0 and size > 0 and (np.linalg.matrix_rank(x) < N).any()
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

  det-gradient-small-determinant:
    ops: [det]
    where: grad and (values == "small" or x.size > 1000 * N * N)
    findings: [inaccurate]
    subjects: [grad_x]
    ceiling: 3e9
    versions: ">=3.3"
    cause: >-
      CheckMatrixInvertible takes a determinant under 1e-5 in float32, or 1e-12 in float64, for singular, however well
      conditioned the matrix is. One such matrix zeroes the gradient of its whole batch.
    repro: |
      import paddle
      x = paddle.to_tensor([[1e-3, 0.0], [0.0, 1e-3]], stop_gradient=False)
      assert paddle.grad(paddle.linalg.det(x), x)[0][0, 0].item() > 0

  dice-loss-refuses-16-bits:
    ops: [dice_loss]
    dtypes: [float16, bfloat16]
    findings: [raised]
    error: AssertionError
    versions: ">=3.3"
    cause: >-
      A bare assertion admits only float32 and float64.
    repro: |
      import paddle
      import paddle.nn.functional as F
      F.dice_loss(paddle.to_tensor([[0.5, 0.5]], "float16"), paddle.to_tensor([[0]]))

  digamma-gradient-hangs:
    ops: [digamma]
    dtypes: [float64]
    where: grad and values == "extreme"
    findings: [timeout]
    sometimes: true
    versions: ">=3.3"
    cause: >-
      Eigen's float64 zeta function adds one term for each unit between x and 9, so the time grows with -x without
      bound.
    repro: |
      import paddle
      import time
      def seconds(value):
          x, start = paddle.to_tensor([value], "float64", stop_gradient=False), time.process_time()
          paddle.grad(x.digamma(), x)
          return time.process_time() - start
      assert seconds(-1e7 - 0.5) < 10 * seconds(-1.5)

  digamma-gradient-negative:
    ops: [digamma]
    dtypes: [float32]
    where: grad
    data: x < -5
    findings: [inaccurate, non_finite]
    subjects: [grad_x]
    ceiling: 1e40
    versions: ">=3.3"
    cause: >-
      Eigen's float32 zeta function sums nine terms before its asymptotic series, which diverges for x below about -7.
    repro: |
      import paddle
      x = paddle.to_tensor([-9.5], "float32", stop_gradient=False)
      (slope,) = paddle.grad(x.digamma(), x)
      assert abs(slope - 9.7697) < 0.01

  dirichlet-empty-batch:
    ops: [dirichlet, dirichlet_sparse]
    checks: [zero_size]
    findings: [raised]
    error: must be at least one dimensional
    versions: ">=3.3"
    cause: The constructor's check of the rank also refuses any tensor with no elements.
    repro: |
      import paddle
      assert paddle.distribution.Dirichlet(paddle.ones([0, 3])).sample().shape == [0, 3]

  dist-negative-order-gradient-nan:
    ops: [dist]
    where: grad and -inf < p < 0 and values in ("ties", "zeros", "all_zero")
    findings: [non_finite]
    subjects: [grad_x, grad_y]
    versions: ">=3.3"
    cause: >-
      p_norm's backward divides |d| ** (p - 1) by the same power of the distance. An equal pair makes both bases 0, and
      so both powers infinite.
    repro: |
      import paddle
      x = paddle.to_tensor([0.0, 1.0], stop_gradient=False)
      assert paddle.grad(paddle.dist(x, paddle.zeros([2]), -1.0), x)[0].isfinite().all()

  divide-complex-second-derivative:
    ops: [divide_complex]
    checks: [double_gradient]
    findings: [inaccurate]
    subjects: [grad2_x, grad2_y]
    ceiling: 1e9
    versions: ">=3.3"
    cause: >-
      The double backward uses the formulas for real numbers, with no conjugates.
    repro: |
      import paddle
      x, y = (paddle.to_tensor([v], stop_gradient=False) for v in (1 + 0j, 1 + 1j))
      (first,) = paddle.grad(x / y, x, paddle.to_tensor([1 + 0j]), create_graph=True)
      (second,) = paddle.grad(first, y, paddle.to_tensor([1 + 0j]))
      assert abs(second - -0.5j) < 1e-6

  dropout-axis-no-float16:
    ops: [dropout_nd]
    dtypes: [float16]
    where: axis is not None and training and 0 < p < 1
    findings: [unsupported]
    versions: ">=3.3"
    cause: With an axis it is composed from multiply, which has no float16 kernel on the CPU.

  dropout-inference-rank-0:
    ops: [dropout_nd]
    where: ndim == 0 and not training and mode == "downscale_in_infer"
    findings: [raised]
    error: num_col_dims
    versions: ">=3.3"
    cause: The inference path views its input as a matrix, which a 0-d tensor cannot be.
    repro: |
      import paddle
      assert paddle.nn.functional.dropout(paddle.ones([]), 0.5, training=False, mode="downscale_in_infer") == 0.5

  dropout-probability-in-float32:
    ops: [dropout_nd]
    dtypes: [float64]
    where: p in (0.1, 0.9) and axis is None and training == (mode == "upscale_in_train")
    findings: [inaccurate]
    ceiling: 4e8
    versions: ">=3.3"
    cause: The kernel reads p as a float32, so a float64 result is scaled to only seven digits.
    repro: |
      import paddle
      out = paddle.nn.functional.dropout(paddle.ones([999], "float64"), 0.9)
      assert abs(out.max().item() - 10) < 1e-12

  eigh-empty-complex:
    ops: [eigh]
    dtypes: [complex128, complex64]
    where: size == 0
    findings: [dtype]
    subjects: [eigenvalues]
    versions: ">=3.3"
    cause: >-
      EighKernel's early return for an empty input allocates the eigenvalues in the input's dtype, not its real one.
    repro: |
      import paddle
      assert paddle.linalg.eigh(paddle.zeros([0, 3, 3], "complex64"))[0].dtype == paddle.float32

  floor-divide-number-widens-int32:
    ops: [floor_divide]
    dtypes: [int32]
    where: numbers
    findings: [dtype]
    versions: ">=3.3"
    cause: >-
      A Python integer is made an int64 tensor, which promotes the result. The operator // keeps int32.
    repro: |
      import paddle
      assert paddle.floor_divide(paddle.to_tensor([7], "int32"), 2).dtype == paddle.int32

  eigh-gradient-mixes-batches:
    ops: [eigh]
    where: grad and x.ndim > 2
    findings: [inaccurate]
    subjects: [grad_x]
    ceiling: 3e9
    versions: ">=3.3"
    cause: >-
      DiagAndFillFunctor reads the eigenvalues' gradients with no offset for the batch, so every matrix gets those of
      the first.
    repro: |
      import paddle
      x = paddle.to_tensor([[[1.0, 0.0], [0.0, 2.0]]] * 2, stop_gradient=False)
      upstream = paddle.to_tensor([[1.0, 2.0], [3.0, 4.0]])
      assert paddle.grad(paddle.linalg.eigh(x)[0], x, upstream)[0][1].diagonal().tolist() == [3, 4]

  elu-exp-minus-one:
    ops: [celu, elu, selu]
    dtypes: [float64, float32]
    data: (-1 < x) & (x < 0)
    findings: [inaccurate]
    subjects: [out]
    ceiling: 2e15
    versions: ">=3.3"
    cause: >-
      It takes exp(x) - 1 without expm1, so the result for a small negative x has an absolute error of one epsilon.
    repro: |
      import paddle
      import paddle.nn.functional as F
      assert F.elu(paddle.to_tensor([-1e-08])) < 0

  elu-float32-alpha:
    ops: [celu, elu]
    dtypes: [float64]
    where: alpha == 0.3
    findings: [inaccurate]
    subjects: [out, grad_x, grad2_x, grad2_out]
    ceiling: 2e9
    versions: ">=3.3"
    cause: >-
      alpha is passed as a float32.
    repro: |
      import paddle
      import paddle.nn.functional as F
      assert abs(F.elu(paddle.to_tensor([-100.0], "float64"), 0.3).item() + 0.3) < 1e-15

  elu-second-derivative-nan:
    ops: [celu, elu]
    dtypes: [float64, float32]
    where: grad == 2 and values in ("x300", "dense")
    findings: [non_finite]
    subjects: [grad2_x, grad2_out]
    versions: ">=3.3"
    cause: >-
      The double backward multiplies exp(x) by a mask, which gives NaN for a positive x where exp overflows.
    repro: |
      import paddle
      import paddle.nn.functional as F
      x = paddle.to_tensor([100.0], "float32", stop_gradient=False)
      (slope,) = paddle.grad(F.elu(x), x, create_graph=True)
      (second,) = paddle.grad(slope, x)
      assert second == 0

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

  embedding-max-norm-empty-index:
    ops: [embedding_max_norm]
    where: index.size == 0 and index.ndim > 1
    findings: [raised]
    error: must be 1-D tensor
    versions: ">=3.3"
    cause: >-
      unique does not flatten an empty tensor, and index_select then refuses it.
    repro: |
      import paddle
      paddle.nn.functional.embedding(paddle.zeros([0, 5], "int64"), paddle.ones([4, 7]), max_norm=1.0)

  embedding-max-norm-float32-root:
    ops: [embedding_max_norm]
    dtypes: [float64]
    where: norm_type == 1.5
    findings: [inaccurate]
    subjects: [out, new_weight]
    ceiling: 4e8
    versions: ">=3.3"
    cause: >-
      p_norm takes the root with the exponent 1 / p rounded to float32.
    repro: |
      import paddle
      assert abs(paddle.linalg.vector_norm(paddle.to_tensor([9.0, 0.0], "float64"), 1.5, 0).item() - 9) < 1e-12

  equal-has-a-tolerance:
    ops: [equal, equal_all]
    dtypes: [float64, float32, bfloat16]
    where: size and (dtype == "float64" or values in ("subnormal", "ladder", "scattered"))
    findings: [inaccurate]
    ceiling: 1
    versions: ">=3.3"
    cause: >-
      Floats that differ by less than 1e-15 count as equal.
    repro: |
      import paddle
      assert not paddle.equal(paddle.to_tensor([1e-16]), paddle.zeros([1]))

  erfinv-infinite-outside-domain:
    ops: [erfinv]
    dtypes: [float64, float32]
    findings: [non_finite]
    subjects: [out, grad_x]
    versions: ">=3.3"
    cause: >-
      The normal quantile gives an infinity, not NaN, for an argument outside its domain, and for one that (1 + x) / 2
      rounds to its end.
    repro: |
      import paddle
      assert paddle.erfinv(paddle.to_tensor([1.5])).isnan()

  erfinv-loses-small-arguments:
    ops: [erfinv]
    dtypes: [float64, float32]
    data: (abs(x) < 0.25) | (abs(x) > 0.9)
    findings: [inaccurate]
    subjects: [out]
    ceiling: 2e15
    versions: ">=3.3"
    cause: >-
      It is the normal quantile of (1 + x) / 2, so a small x is lost in the sum, as is the last bit of one near 1.
    repro: |
      import paddle
      assert paddle.erfinv(paddle.to_tensor([1e-08])) > 0

  exp-complex-early-overflow:
    ops: [exp]
    dtypes: [complex64]
    where: values in ("x300", "dense", "wide_range", "extreme", "ladder", "scattered")
    findings: [non_finite]
    subjects: [out]
    versions: ">=3.3"
    cause: >-
      exp of the real part overflows before the cosine and the sine scale it down.
    repro: |
      import paddle
      assert paddle.exp(paddle.to_tensor([88.9 + 0.8j])).real().isfinite()  # 2.8e38

  exp-float16-tiny-results:
    ops: [exp]
    dtypes: [float16]
    data: (-63 < x) & (x < -53)
    findings: [inaccurate]
    subjects: [out]
    ceiling: 5000
    versions: ">=3.3"
    cause: >-
      A shift in float16's constructor wraps round, and turns results from about 2e-27 to 6e-24 into numbers as large as
      1.2e-4.
    repro: |
      import paddle
      assert paddle.exp(paddle.to_tensor([-55.0], "float16")).item() == 0

  exp-log-no-16-bit-backward:
    ops: [exp, log, log10, log1p, log2]
    dtypes: [float16, bfloat16]
    where: grad
    findings: [unsupported]
    versions: ">=3.3"
    cause: >-
      The CPU build registers no 16-bit kernel for the backward.

  exp-log-square-complex-second-derivative:
    ops: [exp, log, square]
    dtypes: [complex64]
    where: grad == 2
    findings: [inaccurate]
    subjects: [grad2_x, grad2_out]
    ceiling: 1e7
    versions: ">=3.3"
    cause: >-
      The double backward multiplies the upstream gradient by the tangent without conjugating the tangent. That of log
      also gives the upstream gradient tangent / conj(x), where tangent / x is right.
    repro: |
      import paddle
      x = paddle.to_tensor([1 + 0j], "complex64", stop_gradient=False)
      (slope,) = paddle.grad(x.log(), x, create_graph=True)
      (second,) = paddle.grad(slope, x, paddle.to_tensor([1j]))
      assert second.item() == 1j

  exp-no-bfloat16-kernels:
    ops: [exp, expm1]
    dtypes: [bfloat16]
    findings: [unsupported]
    versions: ">=3.3"
    cause: >-
      The CPU build registers no kernel for bfloat16.

  expm1-complex-cancels:
    ops: [expm1_complex]
    data: abs(out) < 0.5
    findings: [inaccurate]
    subjects: [out]
    ceiling: 1e9
    versions: ">=3.3"
    cause: >-
      For complex numbers it is exp(x) - 1, which cancels near 0.
    repro: |
      import paddle
      assert paddle.expm1(paddle.to_tensor([1e-9 + 0j])).real() > 0

  expm1-gradient-tail:
    ops: [expm1]
    dtypes: [float64, float32, float16]
    where: grad
    data: x < -0.5
    findings: [inaccurate]
    subjects: [grad_x]
    ceiling: 2e14
    versions: ">=3.3"
    cause: >-
      The backward adds 1 to the rounded result, which cancels for a negative x.
    repro: |
      import paddle
      x = paddle.to_tensor([-20.0], "float32", stop_gradient=False)
      (slope,) = paddle.grad(x.expm1(), x)
      assert slope > 0  # 2.1e-9

  expm1-gradient-tail-digits:
    ops: [expm1]
    dtypes: [float64, float32, float16]
    where: grad and values not in ("positive", "small", "offset", "all_zero", "constant")
    findings: [inaccurate]
    subjects: [grad_x]
    ceiling: 200
    sometimes: true
    versions: ">=3.3"
    cause: >-
      The backward adds 1 to the rounded result, so even a moderate negative x costs the gradient about exp(-x) epsilons
      of itself.
    repro: |
      import paddle
      x = paddle.to_tensor([-6.0], "float32", stop_gradient=False)
      assert abs(paddle.grad(x.expm1(), x)[0].item() / 0.002478752177 - 1) < 1e-6

  eye-no-bfloat16-kernel:
    ops: [eye]
    dtypes: [bfloat16]
    findings: [unsupported]
    versions: ">=3.3"
    cause: >-
      The CPU build registers no kernel for bfloat16.

  fc-empty-sum-unwritten:
    ops: [fc]
    where: K == 0 and M * N > 0
    findings: [unwritten, inaccurate, non_finite]
    subjects: [out]
    ceiling: 1e300   # any number
    sometimes: true
    versions: ">=3.3"
    cause: >-
      BLAS refuses the leading dimension of 0, so a product that should be zeros is whatever its memory held.
    repro: |
      import paddle
      for _ in range(20):
          paddle.full([3, 4], 7.0)  # freed at once
          assert (paddle._legacy_C_ops.fc(paddle.ones([3, 0]), paddle.ones([0, 4]), None) == 0).all()

  fc-no-columns-crash:
    ops: [fc]
    where: N == 0
    findings: [crashed]
    error: SIGFPE
    versions: ">=3.3"
    cause: >-
      The number of rows is worked out by dividing the result's size by its columns.
    repro: |
      import paddle
      paddle._legacy_C_ops.fc(paddle.ones([3, 5]), paddle.ones([5, 0]), None)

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

  fmax-integers-through-floats:
    ops: [fmax]
    dtypes: [int64, int32]
    data: np.fmax(abs(1.0 * x), abs(1.0 * y)) > 2**24
    findings: [inaccurate]
    ceiling: 2e19   # the whole range of int64
    versions: ">=3.3"
    cause: >-
      Integers are compared and returned by way of a float, which rounds them, and wraps the largest round to the
      smallest.
    repro: |
      import paddle
      assert paddle.fmax(paddle.to_tensor([2**24 + 1], "int32"), paddle.zeros([1], "int32")).item() == 2**24 + 1

  fmin-integers-through-floats:
    ops: [fmin]
    dtypes: [int64, int32]
    data: np.fmax(abs(1.0 * x), abs(1.0 * y)) > 2**24
    findings: [inaccurate]
    ceiling: 2e19
    versions: ">=3.3"
    cause: >-
      Integers are compared and returned by way of a float, which rounds them, and wraps the largest round to the
      smallest.
    repro: |
      import paddle
      x = paddle.to_tensor([2**24 + 1], "int32")
      assert paddle.fmin(x, x).item() == 2**24 + 1

  frames-along-first-axis-of-empty:
    ops: [frame, overlap_add]
    where: size == 0 and axis == 0
    findings: [crashed]
    error: SIGFPE
    versions: ">=3.3"
    cause: >-
      With no case for an empty input, the kernel transposes it by Eigen, which divides by zero.
    repro: |
      import paddle
      paddle.signal.overlap_add(paddle.zeros([2, 3, 0]), 3, axis=0)

  full-batch-size-like-empty-shape:
    ops: [full_batch_size_like]
    where: size == 0
    findings: [shape]
    versions: ">=3.3"
    cause: >-
      It ends in FullLikeKernel, which resizes an empty result to the shape of the input.
    repro: |
      import paddle
      x = paddle.zeros([0, 5])
      assert paddle._C_ops.full_batch_size_like(x, [-1, 3], x.dtype, 1.0, 0, 0, x.place).shape == [0, 3]

  fused-gpu-only:
    ops: [fused_linear, fused_linear_activation, fused_multi_head_attention, geglu, rotary_embedding, scaled_matmul_fp8,
      softmax_mask_fuse_upper_triangle]
    findings: [unsupported]
    versions: ">=3.3"
    cause: >-
      These ops have kernels only for the GPU.

  gammainc-does-not-broadcast:
    ops: [gammainc, gammaincc]
    where: x.shape != y.shape
    findings: [inaccurate, non_finite, unwritten]
    ceiling: 1e308
    sometimes: true
    versions: ">=3.3"
    cause: >-
      The result gets the broadcast shape, but the kernel walks both operands as flat arrays of the size of x. It reads
      past the end of a smaller y, and leaves the rest of a larger result unwritten.
    repro: |
      import paddle
      x, y = paddle.ones([1]), paddle.ones([64])
      assert paddle.allclose(paddle.gammaincc(x, y), paddle.exp(-y))

  gammainc-gradient-overflows:
    ops: [gammainc, gammaincc]
    where: grad
    data: largest > 20 or smallest < 1e-18
    findings: [non_finite]
    subjects: [grad_y]
    versions: ">=3.3"
    cause: >-
      The backward takes y ** (x - 1), exp(-y) and Gamma(x) apart, and they overflow once x is past 35 in float32 or 171
      in float64.
    repro: |
      import paddle
      y = paddle.to_tensor([50.0], stop_gradient=False)
      assert paddle.grad(paddle.gammaincc(y.detach(), y), y)[0].isfinite()  # -0.056

  gammainc-is-one-minus-upper:
    ops: [gammainc]
    data: out < 0.5
    findings: [inaccurate]
    subjects: [out]
    ceiling: 1e15
    versions: ">=3.3"
    cause: >-
      It is 1 - gammaincc, so a small result loses its digits, and one under an epsilon is 0.
    repro: |
      import paddle
      assert paddle.gammainc(paddle.to_tensor([10.0]), paddle.to_tensor([0.5])).item() > 0  # 1.7e-10

  gammainc-leading-factor-cancels:
    ops: [gammainc, gammaincc]
    data: np.fmax(x, y) > 10
    findings: [inaccurate]
    subjects: [out]
    ceiling: 80
    versions: ">=3.3"
    cause: >-
      The leading factor is exp(x * log(y) - y - lgamma(x)), whose large terms cancel where x is close to y.
    repro: |
      import paddle
      x = paddle.to_tensor([1000.0])
      assert abs(paddle.gammaincc(x, x).item() - 0.4957948) < 2e-5

  gammainc-leading-factor-range:
    ops: [gammainc, gammaincc]
    where: values in ("subnormal", "ladder", "scattered")
    findings: [inaccurate, non_finite]
    subjects: [out]
    ceiling: 1e38
    versions: ">=3.3"
    cause: >-
      The leading factor underflows for a subnormal x before it is divided by x, and its logarithm overflows for a huge
      x.
    repro: |
      import paddle
      assert abs(paddle.gammaincc(paddle.to_tensor([1e-45]), paddle.to_tensor([0.9])).item()) < 1e-3

  gammainc-zero-shape:
    ops: [gammainc, gammaincc]
    data: x == 0
    findings: [inaccurate, non_finite]
    subjects: [out]
    ceiling: 2e307
    versions: ">=3.3"
    cause: >-
      igamc returns 1 if either argument is 0 or less. That is right for y = 0, but the limit at x = 0 is 0.
    repro: |
      import paddle
      assert paddle.gammaincc(paddle.zeros([1]), paddle.ones([1])).item() == 0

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

  gather-no-float16-kernel:
    ops: [gather]
    dtypes: [float16]
    findings: [unsupported]
    versions: ">=3.3"
    cause: >-
      The CPU build registers no kernel for float16.

  gaussian-nll-loss-infinite-variance:
    ops: [gaussian_nll_loss]
    dtypes: [float64, float32]
    where: values.startswith("inf_") or values == "pairs"
    findings: [non_finite]
    subjects: [out]
    versions: ">=3.3"
    cause: >-
      With no upper bound given, clip lowers an infinite variance to the largest float32.
    repro: |
      import paddle
      import paddle.nn.functional as F
      assert F.gaussian_nll_loss(paddle.ones([1]), paddle.ones([1]), paddle.full([1], float("inf"))).isinf()

  gaussian-nll-loss-no-variance-gradient:
    ops: [gaussian_nll_loss]
    where: grad and "var" not in frozen
    findings: [no_gradient, no_backward]
    subjects: [grad_var]
    versions: ">=3.3"
    cause: >-
      The variance is clipped out of place under no_grad, which detaches it, so a model cannot learn its variance.
    repro: |
      import paddle
      import paddle.nn.functional as F
      variance = paddle.ones([1], requires_grad=True)
      F.gaussian_nll_loss(paddle.full([1], 2.0, requires_grad=True), paddle.zeros([1]), variance).backward()
      assert variance.grad is not None

  gaussian-nll-loss-refuses-16-bits:
    ops: [gaussian_nll_loss]
    dtypes: [float16, bfloat16]
    findings: [raised]
    error: must be 'float32' or 'float64'
    versions: ">=3.3"
    cause: >-
      The function admits only float32 and float64.
    repro: |
      import paddle
      import paddle.nn.functional as F
      F.gaussian_nll_loss(*[paddle.to_tensor([1.0], "float16")] * 3)

  gcd-least-integer-never-ends:
    ops: [gcd, lcm]
    dtypes: [int64, int32]
    where: LEAST
    findings: [timeout]
    versions: ">=3.3"
    cause: >-
      The least integer's absolute value stays negative. Euclid's loop puts the larger of its pair first, so a negative
      one stays second, where the loop waits for a 0.
    repro: |
      import signal
      import paddle
      signal.alarm(3)
      paddle.gcd(paddle.to_tensor(6, "int32"), paddle.to_tensor(-(2**31), "int32"))

  gcd-no-8-bit-kernels:
    ops: [gcd, lcm]
    dtypes: [int8, uint8]
    findings: [unsupported]
    versions: ">=3.3"
    cause: >-
      They need abs, which has no kernel for 8-bit integers on the CPU.

  gelu-tanh-gradient-nan:
    ops: [gelu]
    dtypes: [float64, float32]
    where: grad and approximate == "tanh" and values == "extreme"
    findings: [non_finite]
    subjects: [grad_x]
    versions: ">=3.3"
    cause: >-
      x * x overflows in the slope of the tanh's argument, which is then multiplied by the tanh's own slope of 0.
    repro: |
      import paddle
      x = paddle.to_tensor(1e20, stop_gradient=False)
      assert paddle.grad(paddle.nn.functional.gelu(x, approximate=True), x)[0] == 1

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

  grid-sample-frozen-input-crashes:
    ops: [grid_sample]
    where: '"x" in frozen'
    findings: [crashed]
    versions: ">=3.3"
    cause: >-
      The backward writes the image's gradient through a null pointer when only the grid needs one, as in a spatial
      transformer on the input image.
    repro: |
      import paddle
      grid = paddle.zeros([1, 1, 1, 2], requires_grad=True)
      paddle.nn.functional.grid_sample(paddle.ones([1, 1, 2, 2]), grid).sum().backward()

  group-norm-empty-weight-gradient:
    ops: [group_norm]
    where: grad and x.size == 0 and N * C
    findings: [non_finite]
    subjects: [grad_weight]
    versions: ">=3.3"
    cause: >-
      GroupNormGradKernel returns early for an empty input. If that has samples but no positions, it fills the weight's
      gradient with NaN, where a sum of nothing is 0.
    repro: |
      import paddle
      import paddle.nn.functional as F
      x, weight = paddle.zeros([3, 2, 0], requires_grad=True), paddle.ones([2], requires_grad=True)
      F.group_norm(x, 1, weight=weight).sum().backward()
      assert (weight.grad == 0).all()

  group-norm-gradient-at-zero-weight:
    ops: [group_norm]
    where: grad
    data: weight is not None and not weight.all()
    findings: [inaccurate]
    subjects: [grad_x, grad_weight]
    ceiling: 1e9
    versions: ">=3.3"
    cause: >-
      The backward recovers the normalised input by dividing the output by the weight, and takes it to be zero where
      the weight is. A weight that starts at zero never moves.
    repro: |
      import paddle
      import paddle.nn.functional as F
      x, weight = paddle.to_tensor([[[-1.0, 1.0]]], stop_gradient=False), paddle.zeros([1], requires_grad=True)
      F.group_norm(x, 1, weight=weight, bias=paddle.zeros([1]))[0, 0, 1].backward()
      assert weight.grad > 0.99

  group-norm-gradient-bias-cancels:
    ops: [group_norm]
    where: grad and not omitted and x.size
    data: (abs(bias) > 16 * abs(weight) * min(1, x.std() / eps ** 0.5)).any()
    findings: [inaccurate]
    subjects: [grad_x, grad_weight]
    ceiling: 1000
    versions: ">=3.3"
    cause: >-
      The backward recovers the normalised input by subtracting the bias from the output, which cancels where the bias
      is most of that output.
    repro: |
      import paddle
      import paddle.nn.functional as F
      x, weight = paddle.to_tensor([[[-1.0, 1.0]]], stop_gradient=False), paddle.full([1], 1e-8, requires_grad=True)
      F.group_norm(x, 1, weight=weight, bias=paddle.ones([1]))[0, 0, 1].backward()
      assert weight.grad > 0.99

  group-norm-gradient-without-weight:
    ops: [group_norm]
    where: grad and "weight" in omitted
    findings: [inaccurate]
    subjects: [grad_x]
    ceiling: 1e9
    versions: ">=3.3"
    cause: >-
      Without a weight, the backward never sums the upstream gradient, and so leaves out the mean's term.
    repro: |
      import paddle
      import paddle.nn.functional as F
      x = paddle.to_tensor([[[0.0, 1.0, 3.0]]], stop_gradient=False)
      F.group_norm(x, 1).sum().backward()
      assert x.grad.abs().max() < 1e-4  # the sum is always zero

  group-norm-one-pass-variance:
    ops: [group_norm]
    where: >-
      values in ("offset", "negative_offset", "very_negative", "constant") or x.size <= 8 * x.shape[0] * num_groups
    findings: [inaccurate]
    subjects: [out, grad_x, grad_weight]
    ceiling: 100000
    versions: ">=3.3"
    cause: >-
      The variance is taken as E[x^2] - E[x]^2, which cancels when the mean is large beside the spread.
    repro: |
      import paddle
      import paddle.nn.functional as F
      assert abs(F.group_norm(paddle.to_tensor([[[1000.1, 1000.3]]]), 1)[0, 0, 1] - 1) < 0.01

  group-norm-refuses-no-channels:
    ops: [group_norm]
    where: C == 0
    findings: [raised]
    error: less than or equal to the number of channels
    versions: ">=3.3"
    cause: >-
      The shape check wants at least one channel in each group.
    repro: |
      import paddle
      import paddle.nn.functional as F
      F.group_norm(paddle.zeros([3, 0, 4]), 2)

  gumbel-softmax-grad-ignores-temperature:
    ops: [gumbel_softmax]
    where: grad and tau != 1
    findings: [inaccurate]
    subjects: [grad_x]
    ceiling: 1e9
    versions: ">=3.3"
    cause: The backward is softmax's, and is never given the temperature, so the gradient is too large by that factor.
    repro: |
      import paddle
      x = paddle.zeros([2])
      x.stop_gradient = False
      y = paddle.nn.functional.gumbel_softmax(x, temperature=4.0)
      assert abs(paddle.grad(y[0], x)[0][0] / (y[0] * y[1] / 4) - 1) < 0.01

  hardswish-overflow-near-largest:
    ops: [hardswish]
    dtypes: [float64, float32]
    where: values in ("ladder", "scattered")
    findings: [non_finite]
    subjects: [out]
    versions: ">=3.3"
    cause: >-
      x is multiplied by 6 before it is divided by 6, so results above a sixth of the largest number overflow.
    repro: |
      import paddle
      import paddle.nn.functional as F
      assert F.hardswish(paddle.to_tensor([1e+38])).isfinite()

  heaviside-nan-gives-zero:
    ops: [heaviside]
    where: values.startswith("nan_") or values == "pairs"
    findings: [non_finite]
    subjects: [out]
    versions: ">=3.3"
    cause: >-
      A NaN is neither zero nor positive, and so gives 0.
    repro: |
      import paddle
      assert paddle.heaviside(paddle.to_tensor([float("nan")]), paddle.to_tensor([0.5])).isnan()

  histogram-density-of-tiny-bins:
    ops: [histogram]
    dtypes: [float32]
    where: density and min == max
    data: largest < 1e-36
    findings: [non_finite]
    subjects: [out]
    versions: ">=3.3"
    sometimes: true
    cause: >-
      The width of a bin is a float32, whose reciprocal overflows, so an empty bin gives NaN.
    repro: |
      import paddle
      assert not paddle.histogram(paddle.to_tensor([0, 1e-44]), density=True).isnan().any()

  histogram-empty-input:
    ops: [histogram]
    kernels: [paddle, paddle_weighted]
    where: size == 0
    findings: [dtype, non_finite]
    versions: ">=3.3"
    cause: >-
      HistogramKernel's early return for an empty input fills the result with zeros of the input's dtype. Counts should
      be int64, and the density of any other empty histogram is NaN.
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

  hypot-of-infinity:
    ops: [hypot]
    where: values.startswith(("inf_", "-inf_")) or values == "pairs"
    findings: [non_finite]
    subjects: [out]
    versions: ">=3.3"
    cause: >-
      It is sqrt(x**2 + y**2). That is NaN for an infinity beside a NaN, and the vectorised float32 sqrt is NaN for any
      infinity.
    repro: |
      import paddle
      assert paddle.hypot(paddle.full([32], float("inf")), paddle.ones([32])).isinf().all()

  hypot-root-gradient-nan-at-origin:
    ops: [hypot]
    where: grad and values in ("ties", "zeros", "all_zero")
    findings: [non_finite]
    subjects: [grad_x, grad_y, grad2_x, grad2_y, grad2_out]
    versions: ">=3.3"
    cause: >-
      At the origin the backward multiplies the infinite slope of sqrt by 0.
    repro: |
      import paddle
      x = paddle.zeros([1], requires_grad=True)
      assert paddle.grad(paddle.hypot(x, paddle.zeros([1])), x)[0].isfinite()

  hypot-squares-leave-range:
    ops: [hypot]
    data: largest > 1e18 or smallest < 1e-18
    findings: [inaccurate, non_finite]
    subjects: [out, grad_x, grad_y]
    ceiling: 2e15
    versions: ">=3.3"
    cause: >-
      It is sqrt(x**2 + y**2), whose squares overflow and underflow.
    repro: |
      import paddle
      assert paddle.hypot(paddle.to_tensor([3e20]), paddle.to_tensor([4e20])).isfinite()

  i0-i1-early-overflow:
    ops: [i0, i1]
    dtypes: [float64, float32]
    where: values in ("x300", "dense", "wide_range", "extreme", "ladder", "scattered")
    findings: [non_finite]
    subjects: [out, grad_x]
    versions: ">=3.3"
    cause: >-
      exp(|x|) overflows before it is divided by sqrt(2 pi |x|): from 88.7 to 91.9 in float32, and 709.8 to 714 in
      float64.
    repro: |
      import paddle
      assert paddle.i0(paddle.to_tensor([90.0])).isfinite()  # 5.1e37

  increment-value-is-float32:
    ops: [increment]
    dtypes: [float64]
    where: value == 0.1
    findings: [inaccurate]
    ceiling: 2e8
    versions: ">=3.3"
    cause: >-
      The value passes through a float32 attribute.
    repro: |
      import paddle
      assert paddle.increment(paddle.zeros([1], "float64"), 0.1).item() == 0.1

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

  index-select-gradient-negative-index:
    ops: [index_select]
    where: grad and values == "negative_index"
    findings: [inaccurate, non_finite, crashed, timeout]
    ceiling: 1e17
    sometimes: true
    versions: ">=3.3"
    cause: >-
      IndexSelectGradInner adds the number of indices to a negative index, not the length of the axis. The gradient goes
      to the wrong row, or outside its buffer, which corrupts the heap.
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

  instance-norm-frozen-input:
    ops: [instance_norm]
    where: '"x" in frozen'
    findings: [raised]
    error: X@GRAD
    versions: ">=3.3"
    cause: >-
      The backward insists on giving the input a gradient, so the op cannot be a model's first layer.
    repro: |
      import paddle
      paddle.nn.InstanceNorm1D(2)(paddle.randn([1, 2, 3])).sum().backward()

  interpolate-float64-positions-in-float32:
    ops: [linear_interp, upsample]
    dtypes: [float64]
    where: mode != "nearest"
    findings: [inaccurate]
    ceiling: 6e10
    versions: ">=3.3"
    cause: >-
      The spacing of the samples and their weights are held in float32.
    repro: |
      import paddle
      x = paddle.to_tensor([[[0.0, 3.0]]], "float64")
      out = paddle.nn.functional.interpolate(x, [4], mode="linear", align_corners=True)
      assert abs(out[0, 0, 1].item() - 1) < 1e-12

  interpolate-refuses-empty-axes:
    ops: [linear_interp, upsample, upsample_same_size]
    where: 0 in x.shape[1:]
    findings: [raised]
    error: should be larger than 0
    versions: ">=3.3"
    cause: >-
      Shape inference refuses an empty axis after the second, even where a scale factor leaves the result empty too.
    repro: |
      import paddle
      assert paddle.nn.functional.upsample(paddle.ones([1, 1, 0, 2]), scale_factor=2).shape == [1, 1, 0, 4]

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

  layer-norm-gradient-ignores-frozen-weight:
    ops: [layer_norm]
    where: grad and "weight" in frozen
    findings: [inaccurate]
    subjects: [grad_x]
    ceiling: 1e9
    versions: ">=3.3"
    cause: >-
      LayerNormGradKernel tests for the weight's gradient where it should test for the weight, so a frozen weight is
      left out of the gradient of x.
    repro: |
      import paddle
      import paddle.nn.functional as F
      def grad_x(frozen):
          x = paddle.to_tensor([[0.0, 1.0, 3.0]], stop_gradient=False)
          weight = paddle.to_tensor([1.0, 2.0, 8.0], stop_gradient=frozen)
          F.layer_norm(x, [3], weight).sum().backward()
          return x.grad
      assert paddle.allclose(grad_x(True), grad_x(False))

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

  lcm-product-overflows:
    ops: [lcm]
    dtypes: [int64, int32]
    where: values == "limits"
    findings: [inaccurate]
    ceiling: 2e19
    versions: ">=3.3"
    cause: >-
      It multiplies before it divides by the gcd, so it overflows although the result fits.
    repro: |
      import paddle
      x = paddle.to_tensor([65536], "int32")
      assert paddle.lcm(x, x).item() == 65536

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

  linalg-backward-crashes-on-frozen-input:
    ops: [broadcast_tensors, cross, solve]
    where: bool(frozen)
    findings: [crashed]
    error: SIGSEGV
    versions: ">=3.3"
    cause: >-
      The backward kernels use each input's gradient without a check, and it is a null pointer for a frozen input. solve
      checks while it computes, but not in its last copies.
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
      An output that the loss does not use has a null gradient, which the backward dereferences.
    repro: |
      import paddle
      x = paddle.eye(2, 3, requires_grad=True)
      paddle.grad(paddle.linalg.qr(x)[1].sum(), x)

  linalg-no-complex-kernels:
    ops: [cholesky, solve, svdvals]
    dtypes: [complex64]
    findings: [unsupported]
    versions: ">=3.3"
    cause: >-
      The CPU build registers no kernel for complex numbers.

  linear-interp-single-output-gradient:
    ops: [linear_interp]
    where: grad and size == [1] and not align_corners
    findings: [inaccurate]
    subjects: [grad_x]
    ceiling: 4e10
    versions: ">=3.3"
    cause: >-
      For an output of length 1 the forward reads the centre, but Interpolate1DCPUBwd leaves the spacing at 0, and sends
      the gradient to the first pixel.
    repro: |
      import paddle
      x = paddle.ones([1, 1, 3], requires_grad=True)
      assert paddle.grad(paddle.nn.functional.interpolate(x, [1], mode="linear"), x)[0][0, 0, 1] == 1

  log-sigmoid-loses-tail:
    ops: [log_sigmoid]
    data: x > 1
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

  log-sigmoid-loses-tail-digits:
    ops: [log_sigmoid]
    where: values not in ("small", "negative", "negative_offset", "all_zero", "constant")
    findings: [inaccurate]
    subjects: [out]
    ceiling: 100
    sometimes: true
    versions: ">=3.3"
    cause: >-
      It takes log(1 + exp(-x)) without log1p, so even a moderate x costs the result about exp(x) epsilons of itself.
    repro: |
      import paddle
      import paddle.nn.functional as F
      assert abs(F.log_sigmoid(paddle.to_tensor([6.0])).item() / -0.002475685138 - 1) < 1e-6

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
    data: out < -64
    findings: [inaccurate]
    subjects: [out]
    ceiling: 5e16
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
      The Eigen expression broadcasts the sum of exponentials without evaluating it first, so it is summed again for
      each element: 0.2 s for 4,099 by 3, and 2.6 s for 16,399 by 3.
    repro: |
      import time
      import paddle
      import paddle.nn.functional as F
      def seconds(length):
          x, start = paddle.ones([length, 3]), time.process_time()
          F.log_softmax(x, 0)
          return time.process_time() - start
      assert seconds(8000) < 24 * seconds(1000)

  logaddexp-equal-infinities-nan:
    ops: [logaddexp]
    where: values in ("inf_row", "-inf_row", "pairs")
    findings: [non_finite]
    subjects: [out]
    versions: ">=3.3"
    cause: >-
      It subtracts its operands, which gives NaN for two infinities of one sign.
    repro: |
      import paddle
      x = paddle.to_tensor([-float("inf")])
      assert paddle.logaddexp(x, x).isinf()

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

  logit-subnormal:
    ops: [logit]
    dtypes: [float64, float32]
    where: values in ("subnormal", "ladder", "scattered")
    findings: [inaccurate]
    subjects: [out]
    ceiling: 3e13
    sometimes: true
    versions: ">=3.3"
    cause: >-
      Eigen's vectorised logarithm takes every subnormal for the smallest normal number.
    repro: |
      import paddle
      assert paddle.logit(paddle.full([33], 1e-320, "float64"))[0] < -736

  logspace-refuses-no-steps:
    ops: [logspace]
    where: num == 0
    findings: [raised]
    error: should be larger than 0
    versions: ">=3.3"
    cause: >-
      The kernel rejects num = 0, where NumPy and torch give an empty tensor.
    repro: |
      import paddle
      assert paddle.logspace(0, 4, 0).shape == [0]

  logsumexp-nan-at-infinity:
    ops: [logsumexp]
    where: values.startswith("inf_") or values in ("-inf_row", "-inf_prefix", "-inf_all", "pairs")
    findings: [non_finite]
    subjects: [out]
    versions: ">=3.3"
    cause: >-
      An infinite maximum is subtracted from itself.
    repro: |
      import paddle
      assert paddle.logsumexp(paddle.full([2], -float("inf"))) == -float("inf")

  losses-and-norms-no-16-bit-kernels:
    ops: [adamw, adaptive_log_softmax_with_loss, batch_norm, binary_cross_entropy, binary_cross_entropy_with_logits,
      cross_entropy, group_norm, huber_loss, instance_norm, label_smooth, mse_loss, nll_loss, normalize, smooth_l1_loss,
      softmax_with_cross_entropy, update_loss_scaling, adamw_amsgrad, soft_cross_entropy]
    dtypes: [float16, bfloat16]
    findings: [unsupported]
    versions: ">=3.3"
    cause: >-
      The CPU build registers no kernel for float16 or bfloat16.

  losses-and-norms-only-float32-kernels:
    ops: [add_rms_norm, clip_by_norm, log_loss]
    dtypes: [float64, float16, bfloat16]
    findings: [unsupported]
    versions: ">=3.3"
    cause: >-
      The CPU build registers a kernel for float32 alone.

  losses-and-norms-only-on-the-gpu:
    ops: [fused_bias_dropout_residual_layer_norm, margin_cross_entropy]
    findings: [unsupported]
    versions: ">=3.3"
    cause: >-
      The op is implemented only for the GPU.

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

  masked-fill-value-gradient-lost:
    ops: [masked_fill]
    where: grad and not frozen
    findings: [inaccurate, scale]
    subjects: [grad_value]
    ceiling: 1e9
    versions: ">=3.3"
    cause: >-
      The gradient of x takes over the upstream gradient's memory, unless something else holds that. It is written
      first, so the masked part is already zero when it is summed for the value.
    repro: |
      import paddle
      x, value = paddle.ones([3], requires_grad=True), paddle.ones([], requires_grad=True)
      paddle.masked_fill(x, paddle.to_tensor([True, False, True]), value).sum().backward()
      assert value.grad == 2

  matmul-complex-second-derivative:
    ops: [matmul]
    dtypes: [complex64]
    checks: [double_gradient]
    findings: [inaccurate]
    subjects: [grad2_x, grad2_y]
    ceiling: 1e6
    versions: ">=3.3"
    cause: >-
      The double backward is composed of plain matmuls, which multiply the upstream gradient by the tangent without
      conjugating the tangent.
    repro: |
      import paddle
      x, y = (paddle.to_tensor([[1 + 0j]], stop_gradient=False) for _ in range(2))
      gradients = paddle.grad(x @ y, [x, y], paddle.to_tensor([[1 + 0j]]), create_graph=True)  # conj(y), conj(x)
      assert paddle.grad(gradients, [x, y], [paddle.to_tensor([[1j]])] * 2)[1].item() == -1j

  matmul-gradient-transposed-vector:
    ops: [matmul]
    where: grad and transpose_x and x.ndim != y.ndim and (x.ndim == 1 or y.ndim == 1 and transpose_y)
    findings: [raised]
    error: dimension is out of bound
    versions: ">=3.3"
    cause: >-
      The forward ignores the transpose flag of a vector, as documented. MatmulGradKernel clears only that of y, and
      only if transpose_x is false.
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
      ReduceSumForMatmulGrad sums over the broadcast batch axes with keep_dim, into a gradient that has the operand's
      lower rank.
    repro: |
      import paddle
      (paddle.ones([2, 5, 3], requires_grad=True) @ paddle.ones([3, 2, 3, 4], requires_grad=True)).sum().backward()

  matmul-no-16-bit-kernels:
    ops: [addmm, attention, bmm, dot, einsum, fc, linear, matmul_with_flatten, multi_dot, quantize]
    dtypes: [float16, bfloat16]
    findings: [unsupported]
    versions: ">=3.3"
    cause: >-
      The CPU build registers no kernel for float16 or bfloat16.

  matmul-no-int8-kernels:
    ops: [matmul, matmul_with_flatten]
    dtypes: [int8]
    findings: [unsupported]
    versions: ">=3.3"
    cause: >-
      The CPU build registers no kernel for int8 outside oneDNN.

  matmul-second-derivative-of-vectors:
    ops: [matmul]
    checks: [double_gradient]
    where: x.ndim == 1 and y.ndim != 2
    findings: [shape, raised]
    subjects: [grad2_out]
    error: In operator matmul
    versions: ">=3.3"
    cause: >-
      The double backward makes a vector x a row, but puts the result's extra axis first, not before the last. With a
      batched y, that axis is left in, or the shapes clash. A dot product's result is reshaped to [1].
    repro: |
      import paddle
      x, y, upstream = (paddle.ones(shape, requires_grad=True) for shape in ([3], [3], []))
      gradients = paddle.grad(x @ y, [x, y], upstream, create_graph=True)
      assert paddle.grad(gradients, upstream)[0].ndim == 0

  matmul-second-derivative-of-vectors-mixes-batches:
    ops: [matmul]
    checks: [double_gradient]
    where: x.ndim == 1 and y.ndim > 3
    findings: [inaccurate]
    subjects: [grad2_x]
    ceiling: 1e7
    versions: ">=3.3"
    cause: >-
      The double backward puts the upstream gradient's extra axis first. Where the batch axes that it shifts still
      broadcast, each batch is multiplied with the others.
    repro: |
      import paddle
      x, y, upstream = (paddle.ones(shape, requires_grad=True) for shape in ([3], [3, 1, 4, 3], [3, 1, 4]))
      gradients = paddle.grad(paddle.matmul(x, y, transpose_y=True), [x, y], upstream, create_graph=True)
      assert paddle.grad(gradients, [x, y, upstream])[0].tolist() == [12, 12, 12]

  matmul-with-flatten-empty-y:
    ops: [matmul_with_flatten]
    where: y.size == 0
    findings: [raised]
    error: has not been initialized
    versions: ">=3.3"
    cause: >-
      Shape inference takes an empty y for a parameter that was never initialised.
    repro: |
      import paddle
      assert paddle._legacy_C_ops.mul(paddle.ones([3, 5]), paddle.ones([5, 0])).shape == [3, 0]

  max-gradient-quadratic-time:
    ops: [max]
    where: grad and length(x, axis) > 30000
    findings: [timeout]
    sometimes: true
    versions: ">=3.3"
    cause: >-
      AMaxOrAMinGradFunctor broadcasts the count of ties without evaluating it first, so the axis is counted again for
      each element.
    repro: |
      import time
      import paddle
      def seconds(length):
          x, start = paddle.ones([1, length], requires_grad=True), time.process_time()
          paddle.amax(x, -1).backward()
          return time.process_time() - start
      assert seconds(8000) < 24 * seconds(1000)

  max-pool-float64-starts-from-float32-limit:
    ops: [max_pool2d_with_index, max_pool3d_with_index]
    dtypes: [float64]
    data: (x < -3.4e38).any()
    findings: [inaccurate, malformed]
    ceiling: 2e16
    versions: ">=3.3"
    cause: >-
      The search starts from -FLT_MAX in float64 too, and gives that, at index -1, for a window of smaller numbers.
    repro: |
      import paddle
      import paddle.nn.functional as F
      assert F.max_pool2d(paddle.full([1, 1, 2, 2], -1e40, "float64"), 2, return_mask=True)[0].item() == -1e40

  max-pool-skips-nan-and-minus-infinity:
    ops: [max_pool2d_with_index, max_pool3d_with_index, roi_pool]
    where: values.startswith(("nan_", "-inf_")) or values == "pairs"
    findings: [non_finite, malformed]
    versions: ">=3.3"
    cause: >-
      The search starts from the least finite number and keeps what is greater. So a NaN is passed over, and a window
      with nothing else gives that number, at index -1.
    repro: |
      import paddle
      import paddle.nn.functional as F
      assert F.max_pool2d(paddle.full([1, 1, 2, 2], -float("inf")), 2, return_mask=True)[0].isinf()

  maximum-no-bfloat16-second-derivative:
    ops: [maximum, minimum]
    dtypes: [bfloat16]
    checks: [double_gradient]
    findings: [unsupported]
    versions: ">=3.3"
    cause: >-
      The second derivative needs add, which has no bfloat16 kernel on the CPU.

  maxout-drops-nan:
    ops: [maxout]
    dtypes: [float64, float32]
    where: values.startswith("nan_") or values == "pairs"
    findings: [non_finite]
    subjects: [out]
    versions: ">=3.3"
    cause: >-
      The running maximum is kept only if it compares as greater, so the element after a NaN replaces it.
    repro: |
      import paddle
      import paddle.nn.functional as F
      assert F.maxout(paddle.to_tensor([float("nan"), 1.0]).reshape([1, 2, 1, 1]), 2).isnan()

  maxout-starts-at-float32-lowest:
    ops: [maxout]
    dtypes: [float64, float32]
    data: out < -3.4e38
    findings: [inaccurate, non_finite]
    subjects: [out]
    ceiling: 2e16
    versions: ">=3.3"
    cause: >-
      The running maximum starts at the lowest float32, which then beats -inf and any lower float64.
    repro: |
      import paddle
      import paddle.nn.functional as F
      assert F.maxout(paddle.full([1, 2, 1, 1], -1e100, "float64"), 2).item() == -1e100

  meshgrid-frozen-input-crashes:
    ops: [meshgrid]
    where: grad and frozen
    findings: [crashed]
    error: SIGSEGV
    versions: ">=3.3"
    cause: >-
      MeshgridGradInferMeta sets the shape of every input's gradient, through a null pointer for a frozen input.
    repro: |
      import paddle
      x = paddle.ones([3], requires_grad=True)
      sum(paddle.meshgrid(x, paddle.ones([2]))).sum().backward()

  meshgrid-one-input-no-backward:
    ops: [meshgrid]
    where: grad and len(tensors) == 1
    findings: [raised]
    error: should be larger than 1
    versions: ">=3.3"
    cause: >-
      The backward demands two inputs or more, although the forward takes one.
    repro: |
      import paddle
      paddle.meshgrid(paddle.ones([3], requires_grad=True))[0].sum().backward()

  meshgrid-unused-output-crashes:
    ops: [meshgrid]
    where: unused
    findings: [crashed]
    error: SIGSEGV
    versions: ">=3.3"
    cause: >-
      The backward reads the gradient of an output that was not used, and so has none.
    repro: |
      import paddle
      x, y = paddle.ones([3], requires_grad=True), paddle.ones([2], requires_grad=True)
      paddle.grad(paddle.meshgrid(x, y)[1], [x, y], allow_unused=True)

  min-gradient-quadratic-time:
    ops: [min]
    where: grad and length(x, axis) > 30000
    findings: [timeout]
    sometimes: true
    versions: ">=3.3"
    cause: >-
      The backward is amin's, which broadcasts the count of ties without evaluating it first, so the axis is counted
      again for each element.
    repro: |
      import time
      import paddle
      def seconds(length):
          x = paddle.rand([1, length], requires_grad=True)
          start = time.process_time()
          paddle.min(x, 1).backward()
          return time.process_time() - start
      assert seconds(16000) < 20 * seconds(2000)

  mish-gradient-loses-tail:
    ops: [mish]
    dtypes: [float64, float32]
    where: grad
    data: x < -2
    findings: [inaccurate]
    subjects: [grad_x]
    ceiling: 3e8
    versions: ">=3.3"
    cause: >-
      The backward takes log(1 + exp(x)) without log1p, and the sigmoid as 1 - exp of minus that. Both lose a negative
      tail, and x multiplies the error.
    repro: |
      import paddle
      import paddle.nn.functional as F
      x = paddle.to_tensor([-17.0], "float32", stop_gradient=False)
      (slope,) = paddle.grad(F.mish(x), x)
      assert slope < -5e-7

  mode-empty-axis-crash:
    ops: [mode]
    where: length(x, axis) == 0 and axis % ndim != ndim - 1
    findings: [crashed]
    error: SIGFPE
    versions: ">=3.3"
    cause: >-
      An axis other than the last is first transposed there, and the transposition of an empty tensor divides by zero.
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

  multi-dot-frozen-operand:
    ops: [multi_dot]
    where: len(frozen) > 0
    findings: [raised]
    error: Required tensor shall not be nullptr
    versions: ">=3.3"
    cause: >-
      The backward allocates a gradient for every operand, including one that needs none.
    repro: |
      import paddle
      paddle.linalg.multi_dot([paddle.ones([2, 2]), paddle.ones([2, 2], requires_grad=True)]).sum().backward()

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

  multiply-no-8-bit-kernel:
    ops: [multiply]
    dtypes: [int8, uint8]
    findings: [unsupported]
    versions: ">=3.3"
    cause: >-
      The CPU build registers no kernel for 8-bit integers.

  nan-to-num-refuses-16-bits:
    ops: [nan_to_num]
    dtypes: [float16, bfloat16]
    findings: [raised]
    error: AssertionError
    versions: ">=3.3"
    cause: >-
      A bare assert admits only float32 and float64.
    repro: |
      import paddle
      paddle.nan_to_num(paddle.to_tensor([1.0], "float16"))

  neg-zero-keeps-its-sign:
    ops: [neg]
    dtypes: [float64, float32, float16, bfloat16]
    where: values in ("ties", "zeros", "all_zero", "dyadic", "pairs", "signed_zeros", "extreme", "subnormal")
    findings: [zero_sign]
    subjects: [out]
    versions: ">=3.3"
    cause: >-
      It is -1 * x + 0, and that sum is never -0.
    repro: |
      import paddle
      assert 1 / paddle.neg(paddle.zeros([1])) < 0

  nll-loss-empty-mean:
    ops: [nll_loss]
    where: reduction == "mean" and target.size == 0
    findings: [non_finite]
    subjects: [out]
    versions: ">=3.3"
    cause: >-
      The division is skipped when the total weight is zero, so the mean of nothing is 0. cross_entropy gives NaN.
    repro: |
      import paddle
      import paddle.nn.functional as F
      assert F.nll_loss(paddle.zeros([0, 2]), paddle.zeros([0], "int64")).isnan()

  nll-loss-overruns-the-heap:
    ops: [nll_loss]
    where: reduction != "none" and (IGNORED or 0 <= ignore_index < C) and target.size > 3
    findings: [crashed]
    versions: ">=3.3"
    cause: >-
      For an ignored target at position i the kernel writes a zero to out[i], even when it reduces and out has one
      element. Any padded batch corrupts the heap.
    repro: |
      import paddle
      import paddle.nn.functional as F
      paddle.disable_signal_handler()  # it allocates, and would hang
      F.nll_loss(paddle.zeros([4_000_000, 1]), paddle.full([4_000_000], -100, "int64"), reduction="sum")

  no-16-bit-kernels:
    ops: [add, bernoulli, conv3d, cumprod, cumsum, divide, fmax, gelu, isclose, kl_div, kthvalue, layer_norm, lerp,
      lgamma, log_sigmoid, log_softmax, logsumexp, matmul, max, mean, relu, remainder, rms_norm, softmax, swiglu]
    dtypes: [float16, bfloat16]
    findings: [unsupported]
    versions: ">=3.3"
    cause: >-
      The CPU build registers no kernel for float16 or bfloat16.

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

  no-float16-kernels:
    ops: [index_select, multiply]
    dtypes: [float16]
    findings: [unsupported]
    versions: ">=3.3"
    cause: >-
      The CPU build registers no kernel for float16.

  nonzero-no-float16-kernel:
    ops: [nonzero]
    dtypes: [float16]
    findings: [unsupported]
    versions: ">=3.3"
    cause: >-
      The CPU build registers no kernel for float16.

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

  norm-cubes-overflow:
    ops: [dist, normalize, vector_norm]
    where: p == 3
    data: largest > 5e11
    findings: [inaccurate, non_finite]
    subjects: [out]
    ceiling: 1e16
    versions: ">=3.3"
    sometimes: true
    cause: >-
      p_norm adds up the cubes without scaling them, so the norm is infinite and a normalized vector is 0.
    repro: |
      import paddle
      assert paddle.linalg.vector_norm(paddle.to_tensor([1e15, 1.0]), 3, 0).isfinite()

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
      p_norm takes the maximum or minimum with Eigen's default reducer, which can skip NaN.
    repro: |
      import paddle
      x = paddle.to_tensor([1.0, float("nan"), 2.0])
      assert paddle.linalg.vector_norm(x, float("inf")).isnan()

  norm-infinite-order-gradient-ties:
    ops: [dist, vector_norm]
    where: grad and abs(p) == inf
    data: has_ties
    findings: [inaccurate]
    subjects: [grad_x, grad_y]
    ceiling: 1e11
    versions: ">=3.3"
    sometimes: true
    cause: >-
      Over a whole tensor, each element that ties for the extreme gets the whole upstream gradient, and not a share.
    repro: |
      import paddle
      x = paddle.to_tensor([1.0, 1.0], stop_gradient=False)
      paddle.dist(x, paddle.zeros([2]), float("inf")).backward()
      assert x.grad.sum() == 1

  normalize-float32-exponent:
    ops: [normalize]
    dtypes: [float64]
    where: p == 3
    findings: [inaccurate]
    subjects: [out, grad_x]
    ceiling: 3e8
    versions: ">=3.3"
    cause: >-
      The root is taken with 1 / p rounded to float32.
    repro: |
      import paddle
      import paddle.nn.functional as F
      assert abs(F.normalize(paddle.to_tensor([[1e-3]], "float64"), 3).item() - 1) < 1e-12

  normalize-gradient-adds-epsilon:
    ops: [normalize]
    where: grad and eps > 1e-6 and p != inf
    findings: [inaccurate]
    subjects: [grad_x]
    ceiling: 1e9
    versions: ">=3.3"
    cause: >-
      Epsilon is also passed to p_norm, whose backward adds it to the denominator however large the norm is.
    repro: |
      import paddle
      import paddle.nn.functional as F
      x = paddle.to_tensor([[3.0]], stop_gradient=False)
      F.normalize(x, epsilon=1.0).backward()
      assert x.grad.abs() < 1e-6  # the result is always 1

  normalize-maximum-drops-nan:
    ops: [normalize]
    where: p == inf and values.startswith("nan_")
    findings: [non_finite]
    subjects: [out]
    sometimes: true
    versions: ">=3.3"
    cause: >-
      p_norm takes the maximum with Eigen's default reducer, which can skip NaN.
    repro: |
      import paddle
      import paddle.nn.functional as F
      x = paddle.ones([1, 139])
      x[0, 46] = float("nan")
      assert F.normalize(x, float("inf")).isnan().all()

  normalize-scalar-crashes:
    ops: [normalize]
    where: x.ndim == 0 and axis == -1
    findings: [crashed, shape]
    sometimes: true
    versions: ">=3.3"
    cause: >-
      p_norm indexes the shape of a 0-d tensor at -1.
    repro: |
      import paddle
      import paddle.nn.functional as F
      assert F.normalize(paddle.to_tensor(2.0), axis=-1).shape == []

  normalize-scalar-has-no-norm:
    ops: [normalize]
    where: x.ndim == 0 and axis in (0, -1)
    findings: [inaccurate, non_finite]
    subjects: [out, grad_x]
    ceiling: 1e300   # the gradient is whatever lies in memory
    sometimes: true
    versions: ">=3.3"
    cause: >-
      p_norm takes the length of the axis from a shape that has none. The norm comes out as 0, so x is divided by
      epsilon, and the backward reads memory that was never written.
    repro: |
      import paddle
      import paddle.nn.functional as F
      assert F.normalize(paddle.to_tensor(2.0), axis=0).item() == 1

  normalize-scalar-gains-an-axis:
    ops: [normalize]
    where: x.ndim == 0 and axis == 0
    findings: [shape]
    subjects: [out]
    versions: ">=3.3"
    cause: >-
      Epsilon is held in a tensor of shape [1], which is broadcast into the result.
    repro: |
      import paddle
      import paddle.nn.functional as F
      assert F.normalize(paddle.to_tensor(2.0), axis=0).shape == []

  norms-float32-attributes:
    ops: [batch_norm, instance_norm, label_smooth]
    dtypes: [float64]
    findings: [inaccurate]
    subjects: [out, new_mean, new_var, grad_x, grad_weight, grad_label]
    ceiling: 3e8
    versions: ">=3.3"
    cause: >-
      Epsilon and momentum reach the kernel as float32, and label_smooth's uniform share is worked out in it.
    repro: |
      import paddle
      import paddle.nn.functional as F
      out = F.instance_norm(paddle.to_tensor([[[-1e-3, 1e-3]]], "float64"))
      assert abs(out[0, 0, 1].item() - 11**-0.5) < 1e-14

  norms-need-both-parameter-gradients:
    ops: [batch_norm, instance_norm]
    where: grad and ("weight" in frozen + omitted) != ("bias" in frozen + omitted)
    findings: [no_gradient]
    subjects: [grad_weight, grad_bias]
    versions: ">=3.3"
    cause: >-
      The backward writes the gradients of the weight and the bias only if both are asked for.
    repro: |
      import paddle
      import paddle.nn.functional as F
      bias = paddle.zeros([2], requires_grad=True)
      F.instance_norm(paddle.randn([1, 2, 3], requires_grad=True), weight=paddle.ones([2]), bias=bias).sum().backward()
      assert bias.grad is not None

  outer-complex-second-derivative:
    ops: [outer]
    dtypes: [complex64]
    checks: [double_gradient]
    findings: [inaccurate]
    subjects: [grad2_x, grad2_y]
    ceiling: 1e6
    versions: ">=3.3"
    cause: >-
      It is a multiply, whose double backward does not conjugate the tangent.
    repro: |
      import paddle
      x, y = (paddle.to_tensor([1 + 0j], stop_gradient=False) for _ in range(2))
      (grad_x,) = paddle.grad(paddle.outer(x, y), x, paddle.to_tensor([[1 + 0j]]), create_graph=True)  # conj(y)
      assert paddle.grad(grad_x, y, paddle.to_tensor([1j]))[0].item() == -1j

  outer-no-bfloat16-double-backward:
    ops: [outer]
    dtypes: [bfloat16]
    checks: [double_gradient]
    findings: [unsupported]
    versions: ">=3.3"
    cause: >-
      It is a multiply, whose double backward needs add. That has no bfloat16 kernel on the CPU.

  outer-no-float16-kernel:
    ops: [outer]
    dtypes: [float16]
    findings: [unsupported]
    versions: ">=3.3"
    cause: >-
      It is a multiply, which has no float16 kernel on the CPU.

  pad-no-bfloat16-spatial-kernel:
    ops: [pad]
    dtypes: [bfloat16]
    where: len(pad) == 2 * (x.ndim - 2)
    findings: [unsupported]
    versions: ">=3.3"
    cause: >-
      Widths for just the spatial axes go to pad3d, which has no bfloat16 kernel on the CPU.

  pool-gradient-float16-window-sum:
    ops: [avg_pool2d, pool3d]
    dtypes: [float16]
    where: grad and np.max(kernel_size) > 8
    findings: [inaccurate]
    subjects: [grad_x]
    ceiling: 5
    versions: ">=3.3"
    cause: >-
      The backward adds each window's share into the float16 gradient, with a rounding every time.
    repro: |
      import paddle
      x = paddle.ones([1, 1, 61, 61], "float16")
      x.stop_gradient = False
      assert paddle.grad(paddle.nn.functional.avg_pool2d(x, 31, 1), x)[0].numpy().max() > 0.99

  pool-no-bfloat16-kernels:
    ops: [adaptive_avg_pool2d, adaptive_avg_pool3d, avg_pool2d, pool3d]
    dtypes: [bfloat16]
    findings: [unsupported]
    versions: ">=3.3"
    cause: >-
      The CPU build registers no kernel for bfloat16.

  pool-no-float16-second-derivative:
    ops: [adaptive_avg_pool2d, avg_pool2d]
    dtypes: [float16]
    checks: [double_gradient]
    findings: [unsupported]
    versions: ">=3.3"
    cause: >-
      The CPU build registers pool2d_double_grad for float32 and float64 alone.

  pool-window-in-the-padding:
    ops: [avg_pool2d, max_pool2d_with_index, max_pool3d_with_index, pool3d]
    where: ceil_mode and np.any(np.add(padding, stride or kernel_size) > kernel_size)
    findings: [shape, non_finite]
    versions: ">=3.3"
    cause: >-
      With ceil_mode the output's size is simply rounded up, so a last window that starts beyond the input is kept. It
      holds no element, so its average is NaN, and its maximum is -3.4e38 at index -1.
    repro: |
      import paddle
      import paddle.nn.functional as F
      assert (F.avg_pool2d(paddle.ones([1, 1, 3, 3]), 2, padding=1, ceil_mode=True) == 1).all()

  pow-scalar-no-bfloat16-kernel:
    ops: [pow]
    kernels: [paddle, paddle_scalar]
    dtypes: [bfloat16]
    where: scalar_y is not None or "y" in numbers
    findings: [unsupported]
    versions: ">=3.3"
    cause: >-
      The CPU build registers no kernel for bfloat16.

  pow-scalar-loses-sign-at-limits:
    ops: [pow]
    kernels: [paddle_scalar]
    where: scalar_y in (-1, 3, 7) and values in ("pairs", "signed_zeros")
    findings: [non_finite]
    subjects: [out]
    versions: ">=3.3"
    cause: >-
      Eigen's vector power selects +inf for an infinite result before it gives an odd power the sign of its base. The
      scalar tail is right.
    repro: |
      import paddle
      assert (paddle.pow(paddle.full([33], -float("inf")), 3) < 0).all()

  pow-scalar-in-float32:
    ops: [pow]
    kernels: [paddle, paddle_scalar]
    dtypes: [float64]
    where: scalar_y == 2.3 or "y" in numbers
    findings: [inaccurate]
    subjects: [out, grad_x]
    ceiling: 9e8
    versions: ">=3.3"
    cause: >-
      PowFunctor keeps the exponent in a float, whatever the tensor's type.
    repro: |
      import paddle
      assert abs(paddle.pow(paddle.to_tensor(2.0**10, "float64"), 2.3) / 2.0**23 - 1) < 1e-12

  pow-gradient-overflows-before-scaling:
    ops: [pow]
    kernels: [paddle, paddle_scalar]
    dtypes: [float32, bfloat16]
    where: grad and values in ("dense", "wide_range", "extreme")
    findings: [non_finite]
    subjects: [grad_x]
    sometimes: true
    versions: ">=3.3"
    cause: >-
      The backward works out y * x ** (y - 1) and log(x) * x ** y before it multiplies by the upstream gradient, so they
      overflow although the gradient fits.
    repro: |
      import paddle
      x = paddle.to_tensor([0.5], stop_gradient=False)
      assert paddle.grad(paddle.pow(x, paddle.to_tensor([-127.5])), x, paddle.to_tensor([1e-3]))[0].isfinite()  # -6.1e37

  pow-int64-through-doubles:
    ops: [pow]
    dtypes: [int64]
    data: (abs(1.0 * x) ** (1.0 * y) >= 2**53) | (y >= 2**53)
    findings: [inaccurate]
    ceiling: 2e19
    versions: ">=3.3"
    cause: >-
      The power is taken in float64, which rounds a result past 2**53, and wraps the largest round to the smallest.
    repro: |
      import paddle
      assert paddle.pow(paddle.to_tensor([7]), paddle.to_tensor([19])).item() == 7**19

  prelu-frozen-input-crashes:
    ops: [prelu]
    dtypes: [float64, float32]
    where: grad and "x" in frozen
    findings: [crashed]
    error: SIGSEGV
    versions: ">=3.3"
    cause: >-
      PReluGradKernel starts by testing whether the gradient of x is empty, through a null pointer if x is frozen.
    repro: |
      import paddle
      import paddle.nn.functional as F
      weight = paddle.ones([2], requires_grad=True)
      F.prelu(paddle.ones([3, 2]), weight).sum().backward()

  prelu-no-channels:
    ops: [prelu]
    dtypes: [float64, float32]
    where: weight.size == 0
    findings: [raised]
    error: size of weight Alpha must be one
    versions: ">=3.3"
    cause: >-
      An empty weight is taken for one shared slope, and then refused.
    repro: |
      import paddle
      import paddle.nn.functional as F
      F.prelu(paddle.ones([3, 0]), paddle.ones([0]))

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

  put-along-axis-gradient-negative-index:
    ops: [put_along_axis]
    where: grad and reduce in ("amax", "amin") and values == "negative_index"
    findings: [inaccurate, non_finite, out_of_bounds, crashed]
    ceiling: 1e300
    versions: ">=3.3"
    sometimes: true
    cause: >-
      The forward counts a negative index from the end, and the backward does not. It credits another element, or writes
      before the gradient and damages the heap.
    repro: |
      import paddle
      x, source = paddle.ones([2, 2], requires_grad=True), paddle.zeros([2, 1], requires_grad=True)
      out = paddle.put_along_axis(x, paddle.to_tensor([[0], [-1]]), source, 1, "amin", True, False)
      assert paddle.grad(out.sum(), x)[0].tolist() == [[0, 1], [1, 0]]

  put-along-axis-extremes-drop-nan:
    ops: [put_along_axis]
    where: reduce in ("amax", "amin")
    data: np.isnan(source).any()
    findings: [non_finite]
    subjects: [out]
    versions: ">=3.3"
    cause: >-
      A value replaces the element only if it compares past it, which NaN never does.
    repro: |
      import paddle
      out = paddle.put_along_axis(paddle.zeros([1]), paddle.zeros([1], "int64"), paddle.full([1], float("nan")), 0, "amin")
      assert out.isnan()

  put-along-axis-long-indices-not-broadcast:
    ops: [put_along_axis]
    where: broadcast and short and indices.shape[axis] > x.shape[axis]
    findings: [inaccurate, non_finite]
    ceiling: 1e301
    versions: ">=3.3"
    cause: >-
      infer_broadcast_shape gives up if the indices are longer than x on any axis, `axis` included, and they are then
      silently not broadcast.
    repro: |
      import paddle
      out = paddle.put_along_axis(paddle.zeros([2, 1]), paddle.zeros([1, 2], "int64"), paddle.ones([1, 2]), 1, "add")
      assert out.tolist() == [[2], [2]]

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

  qr-gradient-of-empty-input:
    ops: [qr]
    where: grad and size == 0
    findings: [raised]
    error: Tensor holds no memory
    versions: ">=3.3"
    cause: >-
      QrGradKernel has no case for an empty input. Its transposes and its concatenation allocate nothing for an empty
      tensor, and it then copies their result into the gradient.
    repro: |
      import paddle
      x = paddle.ones([3, 0], requires_grad=True)
      paddle.grad(paddle.linalg.qr(x), x)

  quantize-empty-channels-crash:
    ops: [quantize, dequantize]
    where: x.size == 0 and scale.ndim == 1
    findings: [crashed]
    error: SIGFPE
    versions: ">=3.3"
    cause: >-
      The kernels for a scale on each channel divide the number of elements by a length of zero.
    repro: |
      import paddle
      paddle._legacy_C_ops.quantize_linear(paddle.ones([0, 5]), paddle.ones([5]), paddle.zeros([5]), "quant_axis", 1)

  random-no-16-bit:
    ops: [dirichlet, exponential, gumbel_softmax, multinomial, poisson, randperm, uniform_inplace]
    dtypes: [float16, bfloat16]
    findings: [unsupported]
    versions: ">=3.3"
    cause: No 16-bit kernel is registered for the CPU.

  real-refuses-real-input:
    ops: [real]
    dtypes: [float32]
    findings: [unsupported]
    versions: ">=3.3"
    cause: >-
      The kernel is registered for complex dtypes alone.

  reductions-no-16-bit-kernels:
    ops: [all, any, argmax, argmin, cummax, dist, histogram, logcumsumexp, median, min, mode, nanmean, nanmedian,
      nansum, prod, searchsorted, std, topk, unique, var, vector_norm, unique_with_index]
    kernels: [paddle, paddle_indices]
    dtypes: [float16, bfloat16]
    findings: [unsupported]
    versions: ">=3.3"
    cause: >-
      The CPU build registers no kernel for float16 or bfloat16. topk has one for its float16 forward alone.

  relu-drops-nan:
    ops: [relu]
    where: values.startswith("nan_") or values == "pairs"
    findings: [non_finite]
    subjects: [out]
    versions: ">=3.3"
    cause: >-
      ReluCPUFunctor keeps x only where x > 0, which is false for NaN.
    repro: |
      import paddle
      import paddle.nn.functional as F
      assert F.relu(paddle.to_tensor([float("nan")])).isnan()

  remainder-least-integer-crashes:
    ops: [remainder]
    dtypes: [int64, int32]
    where: values == "limits"
    findings: [crashed]
    error: SIGFPE
    versions: ">=3.3"
    cause: >-
      RemainderFunctor uses C's %, which traps on the least integer and -1, as their quotient does not fit.
    repro: |
      import paddle
      assert paddle.remainder(paddle.to_tensor(-(2**31), "int32"), paddle.to_tensor(-1, "int32")) == 0

  rms-norm-needs-avx512:
    ops: [rms_norm, add_rms_norm]
    dtypes: [float32]
    findings: [crashed]
    error: SIGILL
    sometimes: true
    versions: ">=3.3"
    cause: >-
      The only CPU kernel is built for AVX-512, and is called without asking whether the CPU has that.
    repro: |
      import paddle
      paddle.incubate.nn.functional.fused_rms_norm(paddle.ones([3, 5]), paddle.ones([5]), None, 1e-6, 1)

  rms-norm-no-backward:
    ops: [rms_norm, add_rms_norm]
    dtypes: [float32]
    where: grad
    findings: [unsupported]
    error: fused_rms_norm_quant_grad
    versions: ">=3.3"
    cause: >-
      The backward is registered only for the GPU.
    repro: |
      import paddle
      x = paddle.ones([2, 3], requires_grad=True)
      paddle.incubate.nn.functional.fused_rms_norm(x, paddle.ones([3]), None, 1e-6, 1)[0].sum().backward()

  rms-norm-no-float64-kernel:
    ops: [rms_norm]
    dtypes: [float64]
    findings: [unsupported]
    versions: ">=3.3"
    cause: >-
      On the CPU, fused_rms_norm is registered for float32 alone.

  roi-align-flat-box-is-nan:
    ops: [roi_align]
    where: aligned and sampling_ratio <= 0
    findings: [non_finite]
    subjects: [out]
    versions: ">=3.3"
    cause: >-
      A box with no width or no height has no samples, and their sum is divided by that count.
    repro: |
      import paddle
      boxes, boxes_num = paddle.to_tensor([[1.0, 1, 1, 2]]), paddle.to_tensor([1], "int32")
      assert paddle.vision.ops.roi_align(paddle.ones([1, 1, 3, 3]), boxes, boxes_num, 1).isfinite()

  roi-align-outside-reads-first-pixel:
    ops: [roi_align]
    where: values.endswith(("_first", "_prefix", "_row")) or values == "pairs"
    findings: [non_finite]
    subjects: [out]
    sometimes: true
    versions: ">=3.3"
    cause: >-
      A sample outside the image is the first pixel times 0, which is NaN if that pixel is not finite.
    repro: |
      import paddle
      boxes, boxes_num = paddle.to_tensor([[9.0, 9, 11, 11]]), paddle.to_tensor([1], "int32")
      assert paddle.vision.ops.roi_align(paddle.full([1, 1, 3, 3], float("inf")), boxes, boxes_num, 1) == 0

  roi-align-thin-box-gradient:
    ops: [roi_align]
    where: grad and aligned
    findings: [inaccurate]
    subjects: [grad_x]
    ceiling: 1e10
    versions: ">=3.3"
    cause: >-
      The backward widens every box to one pixel, which the forward does only when `aligned` is false. So the gradient
      of a thinner box goes to the wrong pixels.
    repro: |
      import paddle
      x = paddle.arange(9.0).reshape([1, 1, 3, 3])
      x.stop_gradient = False
      out = paddle.vision.ops.roi_align(x, paddle.to_tensor([[1, 1, 1.5, 1.5]]), paddle.to_tensor([1], "int32"), 1)
      assert (paddle.grad(out, x)[0] * x).sum() == out.sum()  # the op is linear

  round-decimals-overflow:
    ops: [round]
    dtypes: [float64, float32]
    where: decimals > 0 and values in ("ladder", "scattered")
    findings: [non_finite]
    subjects: [out]
    versions: ">=3.3"
    cause: >-
      x is multiplied by the power of ten even where it is a whole number already, and overflows.
    repro: |
      import paddle
      assert paddle.round(paddle.to_tensor([1e+37]), 2).isfinite()

  scale-in-16-bits:
    ops: [scale]
    dtypes: [float16, bfloat16]
    where: bias != 0 or scale == 0.1
    findings: [inaccurate, bias]
    subjects: [out]
    ceiling: 2000
    versions: ">=3.3"
    cause: >-
      The CPU kernel rounds the scale, the bias and the first of its two steps to 16 bits.
    repro: |
      import paddle
      assert paddle.scale(paddle.to_tensor([0.69921875], "bfloat16"), 1, -0.7).astype("float32").item() < 0  # -7.8e-4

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

  scatter-nd-add-empty-index-does-not-sum:
    ops: [scatter_nd_add]
    where: index.shape[-1] == 0
    findings: [inaccurate]
    subjects: [out]
    ceiling: 1e18
    versions: ">=3.3"
    cause: >-
      An index of no coordinates names all of x, so the updates should be summed into it. The Python wrapper returns
      x + updates, which adds x to each.
    repro: |
      import paddle
      out = paddle.scatter_nd_add(paddle.ones([2]), paddle.zeros([3, 0], "int64"), paddle.ones([3, 2]))
      assert (out == 4).all()

  searchsorted-infinity-goes-last:
    ops: [searchsorted]
    dtypes: [float64, float32]
    data: has_inf or has_nan
    findings: [inaccurate]
    ceiling: 10000
    versions: ">=3.3"
    cause: >-
      Any infinite value gets the length of the sequence without a search, -inf included.
    repro: |
      import paddle
      assert paddle.searchsorted(paddle.to_tensor([0.0, 1.0]), paddle.to_tensor([-float("inf")])) == 0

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
    where: grad
    data: has_ties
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

  segment-float16-partial-overflow:
    ops: [segment_mean, segment_sum]
    dtypes: [float16]
    data: largest * N > 65504
    findings: [non_finite]
    subjects: [out]
    versions: ">=3.3"
    cause: >-
      A partial sum in float16 can overflow where the result fits.
    repro: |
      import paddle
      data = paddle.full([2], 6e4, "float16")
      assert paddle.geometric.segment_mean(data, paddle.zeros([2], "int64")).item() == 6e4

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

  selu-hardsigmoid-float32-constants:
    ops: [hardsigmoid, selu]
    dtypes: [float64]
    findings: [inaccurate]
    subjects: [out, grad_x]
    ceiling: 2e9
    versions: ">=3.3"
    cause: >-
      selu's scale and alpha, and hardsigmoid's slope, are passed as float32.
    repro: |
      import paddle
      import paddle.nn.functional as F
      assert abs(F.selu(paddle.to_tensor([1.0], "float64")).item() - 1.0507009873554805) < 1e-15

  send-division-by-zero:
    ops: [send_ue_recv, send_uv]
    where: message_op == "div"
    data: not y.all()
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

  send-u-recv-empty-shape:
    ops: [send_u_recv]
    where: (x.size == 0 or src_index.size == 0) and out_size
    findings: [shape]
    versions: ">=3.3"
    cause: >-
      SendURecvKernel's early return for an empty x, or for no edges, takes out_size as the whole shape of the result,
      not as its first length.
    repro: |
      import paddle
      edges = paddle.zeros([1], "int64")
      assert paddle.geometric.send_u_recv(paddle.ones([3, 0]), edges, edges, out_size=2).shape == [2, 0]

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

  send-ue-recv-extremes-race:
    ops: [send_ue_recv]
    where: reduce_op in ("max", "min") and dst_index.size > 1
    findings: [inaccurate, non_finite, zero_sign, crashed, timeout]
    ceiling: 1e300
    sometimes: true
    versions: ">=3.3"
    cause: >-
      Threads share the edges, and read the set of nodes that have a message without a lock. Where two take theirs for
      the first, one overwrites the other. It needs OMP_NUM_THREADS above 1.
    repro: |
      import paddle
      paddle.base.core.set_num_threads(2)
      x, src, dst = paddle.rand([2, 4096]), paddle.to_tensor([0, 1]), paddle.to_tensor([0, 0])
      for _ in range(1000):
          assert (paddle.geometric.send_ue_recv(x, x * 0, src, dst, "add", "max")[0] == x.max(0)).all()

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

  send-ue-recv-gradient-ties:
    ops: [send_ue_recv]
    where: grad and reduce_op in ("max", "min")
    data: has_ties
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

  shape-no-16-bit-kernels:
    ops: [crop, cross, expand_as, flip, frame, overlap_add, roll]
    dtypes: [float16, bfloat16]
    findings: [unsupported]
    versions: ">=3.3"
    cause: >-
      The CPU build registers no kernel for float16 or bfloat16.

  shape-no-bfloat16-kernels:
    ops: [broadcast_tensors, diag, tile, trace, tril]
    dtypes: [bfloat16]
    findings: [unsupported]
    versions: ">=3.3"
    cause: >-
      The CPU build registers no kernel for bfloat16.

  shape-no-float16-kernels:
    ops: [det, pad]
    dtypes: [float16]
    findings: [unsupported]
    versions: ">=3.3"
    cause: >-
      The CPU build registers no kernel for float16.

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

  silu-gradient-nan:
    ops: [silu]
    dtypes: [float64, float32]
    where: grad and values in ("x300", "negative_offset", "dense", "wide_range", "extreme")
    findings: [non_finite]
    subjects: [grad_x, grad2_x, grad2_out]
    versions: ">=3.3"
    cause: >-
      The backward divides x * exp(-x) by 1 + exp(-x), and these overflow below about -84 in float32.
    repro: |
      import paddle
      import paddle.nn.functional as F
      x = paddle.to_tensor([-100.0], "float32", stop_gradient=False)
      (slope,) = paddle.grad(F.silu(x), x)
      assert slope.isfinite()

  sinc-gradient-near-zero:
    ops: [sinc]
    dtypes: [float64, float32]
    where: grad
    data: abs(x) < 0.5
    findings: [inaccurate]
    subjects: [grad_x, grad2_x, grad2_out]
    ceiling: 1e11
    versions: ">=3.3"
    cause: >-
      Autograd differentiates the quotient, whose two terms cancel for a small x. At 0 a constant stands in for x, so
      the second derivative is 0.
    repro: |
      import paddle
      x = paddle.to_tensor([1e-05], "float32", stop_gradient=False)
      (slope,) = paddle.grad(paddle.sinc(x), x)
      assert abs(slope / -3.2899e-5 - 1) < 0.01

  sinc-one-for-nan:
    ops: [sinc]
    dtypes: [float64, float32]
    data: np.isnan(x) | (abs(x) > (5e307 if dtype == "float64" else 1e38))
    findings: [inaccurate, non_finite]
    subjects: [out]
    ceiling: 2e300
    versions: ">=3.3"
    cause: >-
      Every NaN in the result is replaced with 1: for a NaN or infinite x too, and where pi * x overflows.
    repro: |
      import paddle
      assert paddle.sinc(paddle.to_tensor([float("nan")])).isnan()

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

  softplus-overflows-below-threshold:
    ops: [softplus]
    dtypes: [float64, float32]
    where: threshold > 88 and values in ("x300", "offset", "outlier", "dense", "ladder", "scattered", "extreme", "exhaustive")
    findings: [non_finite]
    subjects: [out]
    versions: ">=3.3"
    cause: >-
      It takes exp(beta * x), and only the threshold keeps that from overflowing.
    repro: |
      import paddle
      assert paddle.nn.functional.softplus(paddle.to_tensor(100.0), threshold=200) == 100

  softmax-clamped:
    ops: [softmax]
    data: out < 2e-28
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

  softplus-mish-lose-tail:
    ops: [mish, softplus]
    dtypes: [float64, float32]
    data: x < 0
    findings: [inaccurate]
    subjects: [out]
    ceiling: 4e14
    versions: ">=3.3"
    cause: >-
      It takes log(1 + exp(x)) without log1p, so the result for a negative x has an absolute error of one epsilon.
    repro: |
      import paddle
      import paddle.nn.functional as F
      assert F.softplus(paddle.to_tensor([-20.0])) > 0  # 2.06e-9

  solve-gradient-broadcast-ranks:
    ops: [solve]
    where: grad and x.ndim != y.ndim and x.ndim > 3 and 1 in x.shape[:-2] + y.shape[:-2]
    findings: [raised]
    error: Input dimension size should be equal
    versions: ">=3.3"
    cause: >-
      Where the ranks differ, SolveGradKernel drops every axis that it sums over, also one of length 1 that the operand
      has. The sum's rank then differs from the gradient's.
    repro: |
      import paddle
      x, y = paddle.eye(3).tile([3, 1, 1, 1]), paddle.ones([2, 3, 4, 3, 5], requires_grad=True)
      x.stop_gradient = False
      paddle.linalg.solve(x, y).sum().backward()

  sqrt-nan-at-infinity:
    ops: [sqrt]
    dtypes: [float32]
    where: values.startswith("inf_") or values in ("pairs", "subnormal")
    findings: [non_finite]
    subjects: [out]
    sometimes: true
    versions: ">=3.3"
    cause: >-
      Eigen's vectorised float32 root multiplies x by its approximate reciprocal root. That gives NaN for infinity,
      and infinity for a negative subnormal.
    repro: |
      import paddle
      assert paddle.full([33], float("inf")).sqrt().isinf().all()

  sqrt-no-complex-second-derivative:
    ops: [sqrt]
    dtypes: [complex64]
    where: grad == 2
    findings: [unsupported]
    versions: ">=3.3"
    cause: >-
      The double backward is registered for real dtypes alone.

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

  subtract-rounds-product:
    ops: [subtract]
    dtypes: [bfloat16]
    where: alpha != 1
    findings: [inaccurate]
    subjects: [out]
    ceiling: 260
    versions: ">=3.3"
    cause: >-
      alpha * y is a kernel of its own, and is rounded to 16 bits before the subtraction.
    repro: |
      import paddle
      x, y = paddle.to_tensor([3.0], "bfloat16"), paddle.to_tensor([1 + 2**-7], "bfloat16")
      assert paddle.subtract(x, y, alpha=3).astype("float32").item() == -3 * 2**-7

  svd-complex-batch-gradient:
    ops: [svd]
    dtypes: [complex64]
    where: grad and x.ndim > 2
    findings: [raised, inaccurate]
    ceiling: 1e7
    versions: ">=3.3"
    cause: >-
      The complex backward makes a diagonal as eye(k) * grad_s, with no axis inserted, so a batch axis is broadcast
      against the rows. That raises, or is silently wrong for a batch of k matrices.
    repro: |
      import paddle
      x = paddle.randn([5, 3, 4]).astype("complex64")
      x.stop_gradient = False
      paddle.grad(paddle.linalg.svd(x)[1].sum(), x)

  svd-empty-full-matrices:
    ops: [svd]
    where: full_matrices and size == 0
    findings: [inaccurate, non_finite, unwritten]
    subjects: [u, vh]
    ceiling: 1e301
    sometimes: true
    versions: ">=3.3"
    cause: >-
      SvdKernel returns early for an empty input, having only allocated its results. With full_matrices one factor is
      not empty, and is never written.
    repro: |
      import paddle
      u = paddle.linalg.svd(paddle.ones([3, 0]), full_matrices=True)[0]
      assert paddle.allclose(u.T @ u, paddle.eye(3))

  svdvals-backward-batch-of-one:
    ops: [svdvals]
    where: grad and x.ndim == 3 and x.shape[0] == 1
    findings: [raised]
    error: In operator matmul
    versions: ">=3.3"
    cause: >-
      The backward takes a batch of one for a single matrix, and so makes the wrong diagonal.
    repro: |
      import paddle
      x = paddle.randn([1, 2, 5])
      x.stop_gradient = False
      paddle.linalg.svdvals(x).sum().backward()

  svdvals-merges-batch-axes:
    ops: [svdvals]
    where: x.ndim > 3
    findings: [shape]
    subjects: [out]
    versions: ">=3.3"
    cause: >-
      SvdvalsKernel resizes its result to [batches, k], so several batch axes come back as one.
    repro: |
      import paddle
      assert paddle.linalg.svdvals(paddle.ones([2, 3, 4, 4])).shape == [2, 3, 4]

  svdvals-backward-with-merged-batch-axes:
    ops: [svdvals]
    where: grad and x.ndim > 3
    findings: [raised]
    subjects: [grad_x]
    error: Input(X) and Input(Y) has error dim
    versions: ">=3.3"
    cause: >-
      The result has its batch axes merged, and the backward multiplies its gradient with factors that do not.
    repro: |
      import paddle
      x = paddle.ones([2, 3, 4, 5], requires_grad=True)
      paddle.linalg.svdvals(x).sum().backward()

  swiglu-multiplies-first:
    ops: [swiglu]
    where: values in ("ladder", "scattered")
    findings: [non_finite]
    subjects: [out]
    versions: ">=3.3"
    cause: >-
      It is x * y / (1 + exp(-x)), and the product overflows even where the result is 0.
    repro: |
      import paddle
      import paddle.nn.functional as F
      assert F.swiglu(paddle.to_tensor([-1e30]), paddle.to_tensor([1e30])) == 0

  tile-no-float16-backward:
    ops: [tile]
    dtypes: [float16]
    where: grad
    findings: [unsupported]
    versions: ">=3.3"
    cause: >-
      tile_grad has no float16 kernel on the CPU.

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

  trace-sums-in-float16:
    ops: [trace]
    dtypes: [float16]
    where: min(x.shape[axis1], x.shape[axis2]) > 2
    findings: [inaccurate, non_finite]
    subjects: [out]
    ceiling: 3000
    versions: ">=3.3"
    cause: >-
      The running sum is kept in float16, so it stops growing once its ulp is twice a term, and may overflow.
    repro: |
      import paddle
      assert paddle.trace(paddle.eye(2500).astype("float16")).item() == 2500

  transfer-layout-empty-crash:
    ops: [transfer_layout]
    where: C * H * W == 0
    findings: [crashed]
    error: SIGFPE
    versions: ">=3.3"
    cause: >-
      The layout is changed by Eigen's shuffle, with no case for an empty tensor, and that divides by zero.
    repro: |
      import paddle
      paddle._legacy_C_ops.transfer_layout(paddle.ones([3, 0, 4, 7]), "src_layout", 2, "dst_layout", 1)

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

  triangular-solve-gradient-leading-one:
    ops: [triangular_solve]
    where: grad and x.ndim != y.ndim and max(x.shape, y.shape, key=len)[0] == 1
    findings: [inaccurate, non_finite, unwritten]
    subjects: [grad_x, grad_y]
    ceiling: 1e301
    versions: ">=3.3"
    sometimes: true
    cause: >-
      Where broadcasting only adds a leading axis of length 1, the backward finds no axis to sum over, and never writes
      the gradient.
    repro: |
      import paddle
      x, y = paddle.to_tensor([[2.0]], stop_gradient=False), paddle.to_tensor([[[4.0]]], stop_gradient=False)
      paddle.linalg.triangular_solve(x, y).sum().backward()
      assert x.grad.item() == -1

  triangular-solve-gradient-lower-unit:
    ops: [triangular_solve]
    where: grad and unitriangular and not upper
    findings: [inaccurate]
    subjects: [grad_x]
    ceiling: 1.1e10
    versions: ">=3.3"
    cause: >-
      The gradient is masked with tril(1) in place of tril(-1), so the diagonal and the one above it get a gradient
      though they are never read.
    repro: |
      import paddle
      x, y = paddle.ones([2, 2], requires_grad=True), paddle.to_tensor([[1.0], [3.0]], stop_gradient=False)
      paddle.linalg.triangular_solve(x, y, upper=False, unitriangular=True)[1].backward()
      assert x.grad.tolist() == [[0, 0], [-1, 0]]

  trunc-integers-through-floats:
    ops: [trunc]
    dtypes: [int64]
    data: abs(1.0 * x) >= 2**53
    findings: [inaccurate]
    subjects: [out]
    ceiling: 2e19
    versions: ">=3.3"
    cause: >-
      Integers go through a float64, which rounds them, and wraps the largest round to the smallest.
    repro: |
      import paddle
      assert paddle.trunc(paddle.to_tensor([2**53 + 1])).item() == 2**53 + 1

  unary-no-16-bit-kernels:
    ops: [abs, acos, acosh, angle, asin, asinh, atan, atanh, celu, conj, cos, cosh, digamma, elu, erfinv, glu,
      hardsigmoid, hardswish, hardtanh, i0, i1, leaky_relu, logit, maxout, mish, prelu, reciprocal, round, rsqrt, selu,
      sigmoid, sign, silu, sin, sinc, sinh, softplus, sqrt, square, tan, tanh, trunc]
    dtypes: [float16, bfloat16]
    findings: [unsupported]
    versions: ">=3.3"
    cause: >-
      The CPU build registers no kernel for float16 or bfloat16.

  unfold-window-gradient-overwrites:
    ops: [unfold_window]
    where: grad and size > step and length(x, axis) >= size + step
    findings: [inaccurate, non_finite, unwritten, scale, bias]
    subjects: [grad_x]
    ceiling: 1e301
    versions: ">=3.3"
    cause: >-
      The backward copies each window into the gradient, so where windows overlap only the last one counts. If the
      windows hold at least as many elements as x, the gradient is not zeroed either, and a tail past the last is left
      unwritten.
    repro: |
      import paddle
      x = paddle.ones([3], requires_grad=True)
      assert paddle.grad(paddle.unfold(x, 0, 2, 1).sum(), x)[0].tolist() == [1, 2, 1]

  unique-empty-not-flattened:
    ops: [unique, unique_with_index]
    where: size == 0 and ndim > 1
    findings: [shape]
    versions: ">=3.3"
    cause: >-
      The Python wrapper returns a clone of an empty input, with all its axes, and never calls the kernel.
    repro: |
      import paddle
      assert paddle.unique(paddle.zeros([0, 5])).shape == [0]

  unique-index-along-axis-not-first:
    ops: [unique_with_index]
    where: axis is not None
    findings: [inaccurate]
    subjects: [index]
    ceiling: 2000
    versions: ">=3.3"
    cause: >-
      Slices are ordered by std::sort, which is not stable, so the index is that of any of the equal slices.
    repro: |
      import paddle
      assert paddle.unique(paddle.ones([100, 1]), return_index=True, axis=0)[1].item() == 0

  unique-nan-inverse-and-counts:
    ops: [unique, unique_with_index]
    where: axis is None
    data: has_nan
    findings: [malformed, inaccurate]
    subjects: [inverse, counts, index]
    ceiling: 10000
    versions: ">=3.3"
    cause: >-
      NaNSafeEqual takes two NaNs to be equal only at the same address, so a NaN does not match its copy in the result.
      Its inverse is never written, and its count is 0.
    repro: |
      import paddle
      x = paddle.to_tensor([1.0, float("nan")])
      _, inverse, counts = paddle.unique(x, return_inverse=True, return_counts=True)
      assert (inverse.tolist(), counts.tolist()) == ([0, 1], [1, 1])

  unique-quadratic-time:
    ops: [unique]
    dtypes: [float64, float32]
    where: size > 10000
    findings: [timeout]
    sometimes: true
    versions: ">=3.3"
    cause: >-
      UniqueFlattenedTensor finds each inverse and each count by a linear search, so the time grows with the number of
      elements times that of distinct values.
    repro: |
      import time
      import paddle
      def seconds(length):
          x = paddle.rand([length])
          start = time.process_time()
          paddle.unique(x, return_inverse=True, return_counts=True)
          return time.process_time() - start
      assert seconds(16000) < 20 * seconds(2000)

  update-loss-scaling-strided-gradients:
    ops: [update_loss_scaling]
    where: not contiguous
    findings: [raised]
    error: Tensor holds no memory
    versions: ">=3.3"
    cause: >-
      A strided tensor's result is copied back from a contiguous one, which the kernel allocates only to zero it.
    repro: |
      import paddle
      from paddle.static.amp.amp_nn import update_loss_scaling
      steps = [paddle.zeros([1], "int32") for _ in range(2)]
      update_loss_scaling([paddle.ones([2, 3]).T], paddle.to_tensor([False]), paddle.ones([1]), *steps, 9, 2, 2.0, 0.5)

  update-loss-scaling-strided-scale:
    ops: [update_loss_scaling]
    where: layout == "strided"
    findings: [inaccurate, non_finite]
    subjects: [loss_scaling]
    ceiling: 1e300   # whatever the memory held
    versions: ">=3.3"
    sometimes: true
    cause: >-
      A strided scale is copied back from a new contiguous tensor, which the kernel writes only if the scale changes.
    repro: |
      import paddle
      from paddle.static.amp.amp_nn import update_loss_scaling
      scale, steps = paddle.full([2], 1234.5)[::2], [paddle.zeros([1], "int32") for _ in range(2)]
      update_loss_scaling([paddle.ones([3])], paddle.to_tensor([False]), scale, *steps, 9, 2, 2.0, 0.5)
      assert scale == 1234.5

  upsample-area-ignores-data-format:
    ops: [upsample]
    where: mode == "area" and data_format == "NHWC"
    findings: [shape, inaccurate]
    ceiling: 1e15
    versions: ">=3.3"
    cause: >-
      The data format is not passed on to the adaptive pool, which resizes the width and the channels.
    repro: |
      import paddle
      out = paddle.nn.functional.upsample(paddle.ones([1, 4, 4, 3]), [2, 2], mode="area", data_format="NHWC")
      assert out.shape == [1, 2, 2, 3]

  upsample-area-no-bfloat16-kernel:
    ops: [upsample]
    dtypes: [bfloat16]
    where: mode == "area"
    findings: [unsupported]
    versions: ">=3.3"
    cause: >-
      This mode is an adaptive pool, which has no bfloat16 kernel on the CPU.

  upsample-empty-height-channels-last:
    ops: [linear_interp, upsample]
    where: x.shape[1] == 0 and data_format in ("NWC", "NHWC")
    findings: [raised]
    error: The meta data must be valid
    versions: ">=3.3"
    cause: >-
      Shape inference turns a scaled height of 0 into -1, for unknown. The kernel's early return for an empty input then
      allocates the result with that shape.
    repro: |
      import paddle
      paddle.nn.functional.upsample(paddle.ones([1, 0, 2, 1]), scale_factor=2, mode="bilinear", data_format="NHWC")

  upsample-refuses-empty-results:
    ops: [upsample]
    where: scale_factor == 0.75 and 1 in (H, W)
    findings: [raised]
    error: should be greater than 0
    versions: ">=3.3"
    cause: >-
      A scale factor that leaves an axis empty is refused.
    repro: |
      import paddle
      paddle.nn.functional.interpolate(paddle.ones([1, 1, 4, 1]), scale_factor=0.75)

  upsample-single-output-reads-the-corner:
    ops: [upsample]
    where: mode in ("bilinear", "bicubic") and not align_corners and (size and 1 in size or scale_factor == 0.75 and 2 in (H, W))
    findings: [inaccurate]
    ceiling: 1e15
    versions: ">=3.3"
    cause: >-
      Along an output axis of length 1 the spacing is taken as 0, so the sample lies at the edge and not at the centre.
    repro: |
      import paddle
      assert paddle.nn.functional.upsample(paddle.arange(4.0).reshape([1, 1, 2, 2]), [1, 1], mode="bilinear") == 1.5

  vander-constant-stops-gradient:
    ops: [vander]
    where: grad and (M if n is None else n) < 2
    findings: [no_backward]
    versions: ">=3.3"
    cause: >-
      With fewer than two columns the result is never joined to x, so there is no gradient where it should be 0.
    repro: |
      import paddle
      assert not paddle.vander(paddle.ones([3], requires_grad=True), 1).stop_gradient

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

  vision-no-16-bit-kernels:
    ops: [channel_shuffle, conv1d, conv2d, conv2d_transpose, conv3d_transpose, deform_conv2d, grid_sample,
      max_pool2d_with_index, max_pool3d_with_index, pixel_shuffle, pixel_unshuffle, roi_align, roi_pool, temporal_shift,
      unfold_im2col]
    dtypes: [float16, bfloat16]
    findings: [unsupported]
    versions: ">=3.3"
    cause: >-
      The CPU build registers no kernel for float16 or bfloat16.

  dropout-16-bit-factor:
    ops: [dropout_nd]
    dtypes: [float16, bfloat16]
    where: p in (0.1, 0.9) and not training and mode == "downscale_in_infer"
    findings: [bias]
    subjects: [out]
    ceiling: 4.5
    versions: ">=3.3"
    cause: 1 - p is rounded to 16 bits before it multiplies, so every result leans the same way.
    repro: |
      import paddle
      x = paddle.full([1], 7, "bfloat16")
      assert paddle.nn.functional.dropout(x, 0.1, [0], training=False, mode="downscale_in_infer").item() == 6.3125

  max-gradient-several-axes-in-rank-5:
    ops: [max, min]
    where: grad and ndim > 4 and isinstance(axis, tuple) and 1 < len(axis) < ndim
    findings: [inaccurate, non_finite, unwritten]
    subjects: [grad_x]
    ceiling: 1e308   # it is whatever lay in memory
    versions: ">=3.3"
    cause: >-
      The backward has code for several axes only in ranks 3 and 4. In a higher rank it writes nothing.
    repro: |
      import paddle
      x = paddle.arange(32.0).reshape([2] * 5)
      x.stop_gradient = False
      assert paddle.grad(paddle.max(x, [0, 1]).sum(), x)[0].flatten().tolist() == [0] * 24 + [1] * 8

  vector-norm-infinite-gradient-in-rank-5:
    ops: [vector_norm]
    where: grad and abs(p) > 1e308 and ndim > 4 and isinstance(axis, tuple) and 1 < len(axis) < ndim
    findings: [inaccurate, non_finite, unwritten]
    subjects: [grad_x]
    ceiling: 1e308   # it is whatever lay in memory
    versions: ">=3.3"
    cause: >-
      The norm is a max or a min, whose backward writes nothing for several axes in a rank over 4.
    repro: |
      import paddle
      x = paddle.arange(32.0).reshape([2] * 5)
      x.stop_gradient = False
      norm = paddle.linalg.vector_norm(x, float("inf"), [0, 1])
      assert paddle.grad(norm.sum(), x)[0].flatten().tolist() == [0] * 24 + [1] * 8

  median-rounds-integers-before-adding:
    ops: [median]
    kernels: [paddle, paddle_indices]
    dtypes: [int32]
    where: mode == "avg" and values == "limits"
    findings: [inaccurate]
    subjects: [out]
    ceiling: 2e6
    sometimes: true
    versions: ">=3.3"
    cause: >-
      The middle integers are each rounded to float32 before they are added, so their mean is lost where they cancel.
    repro: |
      import paddle
      assert paddle.median(paddle.to_tensor([-(2**31), 2**31 - 1], "int32")) == -0.5
