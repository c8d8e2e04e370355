version: 1
issues:
  losses-and-norms-no-16-bit-kernels:
    ops: [adamw, adaptive_log_softmax_with_loss, batch_norm, binary_cross_entropy, binary_cross_entropy_with_logits,
      cross_entropy, group_norm, huber_loss, instance_norm, label_smooth, mse_loss, nll_loss, normalize,
      smooth_l1_loss, softmax_with_cross_entropy, update_loss_scaling]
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

  add-rms-norm-no-backward:
    ops: [add_rms_norm]
    dtypes: [float32]
    where: grad
    findings: [unsupported]
    error: fused_rms_norm_quant_grad
    versions: ">=3.3"
    cause: >-
      The backward is registered only for the GPU.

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

  gaussian-nll-loss-infinite-variance:
    ops: [gaussian_nll_loss]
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

  cross-entropy-tiny-total-weight:
    ops: [cross_entropy]
    where: reduction == "mean" and values == "subnormal"
    findings: [inaccurate]
    subjects: [out]
    ceiling: 1e15
    sometimes: true
    versions: ">=3.3"
    cause: >-
      The mean divides by 1 if the total weight equals zero, and Paddle takes floats within 1e-8 to be equal.
    repro: |
      import paddle
      import paddle.nn.functional as F
      loss = F.cross_entropy(paddle.zeros([1, 2]), paddle.to_tensor([0]), paddle.full([2], 1e-9))
      assert abs(loss - 0.6931) < 1e-3

  cross-entropy-logits-clipped:
    ops: [adaptive_log_softmax_with_loss, cross_entropy, softmax_with_cross_entropy]
    where: >-
      values in ("x300", "outlier", "ascending", "descending", "dyadic", "ladder", "dense", "scattered", "pairs")
      or values.startswith("-inf_")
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

  adaptive-log-softmax-offset-clipped:
    ops: [adaptive_log_softmax_with_loss]
    where: values in ("offset", "negative_offset")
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

  cross-entropy-drops-nan:
    ops: [cross_entropy, softmax_with_cross_entropy]
    dtypes: [float32]
    where: values.startswith(("nan_", "inf_")) or values == "pairs"
    findings: [non_finite]
    subjects: [out, loss, softmax]
    sometimes: true
    versions: ">=3.3"
    cause: >-
      The vectorised clip at -64 turns a NaN into that bound, so a row with NaN or an infinite logit has a finite loss.
    repro: |
      import paddle
      import paddle.nn.functional as F
      x = paddle.zeros([1, 64])
      x[0, 20] = float("nan")
      assert F.cross_entropy(x, paddle.to_tensor([0])).isnan()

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

  cross-entropy-smoothing-forgets-ignore-index:
    ops: [cross_entropy]
    where: label_smoothing and 0 <= ignore_index < length(x, axis)
    findings: [inaccurate]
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

  cross-entropy-smoothing-float32-labels:
    ops: [cross_entropy]
    dtypes: [float64]
    where: label_smoothing
    findings: [inaccurate]
    subjects: [out, grad_x]
    ceiling: 3e7
    sometimes: true
    versions: ">=3.3"
    cause: >-
      The targets are smoothed in float32, the type that one_hot gives.
    repro: |
      import math
      import paddle
      import paddle.nn.functional as F
      loss = F.cross_entropy(paddle.zeros([1, 5], "float64"), paddle.to_tensor([0]), label_smoothing=0.125)
      assert abs(loss.item() - math.log(5)) < 1e-14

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

  adamw-float32-decay:
    ops: [adamw]
    dtypes: [float64]
    where: weight_decay == 0.01
    findings: [inaccurate]
    subjects: [new_param]
    ceiling: 2e5
    versions: ">=3.3"
    cause: >-
      The weight decay reaches the kernel as float32.
    repro: |
      import paddle
      param = paddle.create_parameter([1], "float64", default_initializer=paddle.nn.initializer.Constant(1))
      (param * 0).backward()
      paddle.optimizer.AdamW(0.5, parameters=[param], weight_decay=0.01).step()
      assert abs(param.item() - 0.995) < 1e-14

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

  group-norm-gradient-at-zero-weight:
    ops: [group_norm]
    where: grad and values in ("zeros", "ties")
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

  group-norm-one-pass-variance:
    ops: [group_norm]
    where: values in ("offset", "negative_offset", "constant")
    findings: [inaccurate]
    subjects: [out, grad_x, grad_weight]
    ceiling: 400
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

  group-norm-empty-weight-gradient:
    ops: [group_norm]
    where: grad and x.size == 0 and N * C
    findings: [non_finite]
    subjects: [grad_weight]
    versions: ">=3.3"
    cause: >-
      With samples but no positions, the weight's gradient is filled with NaN.
    repro: |
      import paddle
      import paddle.nn.functional as F
      x, weight = paddle.zeros([3, 2, 0], requires_grad=True), paddle.ones([2], requires_grad=True)
      F.group_norm(x, 1, weight=weight).sum().backward()
      assert (weight.grad == 0).all()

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

  normalize-maximum-drops-nan:
    ops: [normalize]
    where: p == inf and values.startswith("nan_")
    findings: [non_finite]
    subjects: [out]
    sometimes: true
    versions: ">=3.3"
    cause: >-
      The maximum in p_norm skips a NaN.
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
