version: 1
issues:
  binary-cross-entropy-target-gradient-unclamped:
    ops: [binary_cross_entropy]
    where: grad and "target" not in frozen and (values in ("ties", "zeros", "all_zero") or dtype.endswith("float16"))
    findings: [non_finite]
    subjects: [grad_target]
    versions: ">=2.11"
    cause: >-
      The target's gradient is -logit(x), without the forward's clamp at -100. It is infinite at a probability of 0
      or 1, to which 16 bits often round.
    repro: |
      import torch
      import torch.nn.functional as F
      target = torch.tensor([0.5], requires_grad=True)
      F.binary_cross_entropy(torch.zeros(1), target).backward()
      assert target.grad == 100

  binary-cross-entropy-float16-gradient-overflow:
    ops: [binary_cross_entropy]
    dtypes: [float16]
    where: grad and x.size > 100
    findings: [non_finite]
    subjects: [grad_x, grad2_x]
    sometimes: true
    versions: ">=2.11"
    cause: >-
      The derivative at a probability near 0 or 1 is stored in float16, and overflows before the mean divides it.
    repro: |
      import torch
      import torch.nn.functional as F
      x = torch.full((1000,), 1e-5).half().requires_grad_()
      F.binary_cross_entropy(x, torch.ones_like(x)).backward()
      assert x.grad.isfinite().all()

  binary-cross-entropy-with-logits-16-bit-cancellation:
    ops: [binary_cross_entropy_with_logits]
    dtypes: [float16, bfloat16]
    where: reduction == "none"
    findings: [inaccurate]
    subjects: [out]
    ceiling: 120
    versions: ">=2.11"
    cause: >-
      The loss is (1 - target) * x less log_sigmoid(x), each rounded to 16 bits, so that of a confident negative is lost.
    repro: |
      import torch
      import torch.nn.functional as F
      assert F.binary_cross_entropy_with_logits(torch.tensor([-6.0]).half(), torch.zeros(1).half()) < 0.003

  losses-float16-terms-overflow:
    ops: [binary_cross_entropy_with_logits, adaptive_log_softmax_with_loss, linear_cross_entropy]
    dtypes: [float16]
    where: values in ("ladder", "scattered")
    findings: [non_finite]
    subjects: [out, output, loss]
    sometimes: true
    versions: ">=2.11"
    cause: >-
      Logits and losses are stored in float16 before the mean is taken, so one large term spoils a mean that would fit.
    repro: |
      import torch
      import torch.nn.functional as F
      x = torch.tensor([4e4, 0, 0, 0]).half()
      assert F.binary_cross_entropy_with_logits(x, torch.zeros_like(x), torch.full_like(x, 2)).isfinite()

  gaussian-nll-loss-float16-overflow:
    ops: [gaussian_nll_loss]
    dtypes: [float16]
    where: grad or x.size > 100 or values in ("x300", "offset", "zeros", "all_zero", "ties")
    findings: [non_finite]
    subjects: [out, grad_x, grad_target, grad_var, grad2_x, grad2_target, grad2_var, grad2_out]
    versions: ">=2.11"
    cause: >-
      The squared error, its ratio to the variance and the backward's further ratios are each stored in float16. They
      overflow for an error past 256 or a small variance, where the result would fit.
    repro: |
      import torch
      import torch.nn.functional as F
      x = torch.tensor([300.0]).half()
      assert F.gaussian_nll_loss(x, torch.zeros_like(x), x).isfinite()

  smooth-l1-loss-float16-terms-underflow:
    ops: [smooth_l1_loss]
    dtypes: [float16]
    where: values == "small" and reduction == "sum"
    findings: [inaccurate]
    subjects: [out]
    ceiling: 15
    sometimes: true
    versions: ">=2.11"
    cause: >-
      Each loss is stored in float16 before the sum, and underflows.
    repro: |
      import torch
      import torch.nn.functional as F
      x = torch.full((10000,), 2e-4).half()
      assert F.smooth_l1_loss(x, x * 0, reduction="sum") > 1e-4

  nll-loss-channels-last-backward:
    ops: [nll_loss]
    where: grad and layout == "channels_last" and x.ndim == 4
    findings: [raised]
    error: grad_input must be contiguous
    versions: ">=2.11"
    cause: >-
      The backward allocates the gradient in the input's layout, and then demands that it be contiguous.
    repro: |
      import torch
      import torch.nn.functional as F
      x = torch.zeros(2, 3, 2, 2).to(memory_format=torch.channels_last).requires_grad_()
      F.nll_loss(x, torch.zeros(2, 2, 2).long()).backward()

  adaptive-log-softmax-empty-batch-gradients:
    ops: [adaptive_log_softmax_with_loss]
    where: grad and N == 0
    findings: [no_gradient]
    subjects: [grad_tail_weights]
    versions: ">=2.11"
    cause: >-
      A cluster that no label falls in is never evaluated, so its weights get no gradient in place of zeros.
    repro: |
      import torch
      module = torch.nn.AdaptiveLogSoftmaxWithLoss(4, 3, [1])
      module(torch.zeros(0, 4), torch.zeros(0).long()).loss.backward()
      assert module.tail[0][0].weight.grad is not None

  linear-cross-entropy-no-features:
    ops: [linear_cross_entropy]
    where: D == 0 and not label_smoothing
    findings: [raised]
    error: ZeroDivisionError
    versions: ">=2.13"
    cause: >-
      The chunk size is worked out by dividing by the number of features.
    repro: |
      import torch
      import torch.nn.functional as F
      options = torch.nn.LinearCrossEntropyOptions()
      F.linear_cross_entropy(torch.zeros(3, 0), torch.zeros(4, 0), torch.zeros(3).long(), options=options)

  linear-cross-entropy-ignored-rows-spread-nan:
    ops: [linear_cross_entropy]
    where: IGNORED and not label_smoothing and values.startswith(("nan_", "inf_", "-inf_"))
    findings: [non_finite]
    subjects: [out]
    sometimes: true
    versions: ">=2.13"
    cause: >-
      The chunked op multiplies an ignored row's loss by zero, where cross_entropy skips it, so NaN in padding spreads.
    repro: |
      import torch
      import torch.nn.functional as F
      x, options = torch.tensor([[1.0], [torch.nan]]), torch.nn.LinearCrossEntropyOptions()
      assert F.linear_cross_entropy(x, torch.ones(2, 1), torch.tensor([0, -100]), options=options).isfinite()

  batch-norm-no-channels:
    ops: [batch_norm, instance_norm]
    where: x.size == 0 and N * C == 0 and "weight" not in omitted
    findings: [raised]
    error: "select(): index 0 out of range"
    versions: ">=2.11"
    cause: >-
      To keep an empty result in the graph, batch_norm multiplies it by weight[0]. instance_norm folds the batch into
      the channels, so it fails for an empty batch too.
    repro: |
      import torch
      torch.nn.InstanceNorm1d(2, affine=True)(torch.zeros(0, 2, 3))

  group-norm-bias-without-weight:
    ops: [group_norm]
    where: grad and omitted == ("weight",)
    findings: [raised]
    error: tensor does not have a device
    versions: ">=2.11"
    cause: >-
      The backward allocates the bias's gradient like the weight, which is absent.
    repro: |
      import torch
      import torch.nn.functional as F
      F.group_norm(torch.randn(2, 2, 3), 1, None, torch.zeros(2, requires_grad=True)).sum().backward()

  group-norm-float16-double-gradient:
    ops: [group_norm]
    dtypes: [float16]
    where: grad == 2 and values == "x300"
    findings: [non_finite, inaccurate]
    subjects: [grad2_x, grad2_weight, grad2_out]
    ceiling: 600
    sometimes: true
    versions: ">=2.11"
    cause: >-
      The double backward is composed of float16 ops, in which products of large inputs overflow and the cube of the
      reciprocal deviation underflows.
    repro: |
      import torch
      import torch.nn.functional as F
      x = torch.tensor([[[-300.0, 100.0, 400.0]]]).half().requires_grad_()
      out = F.group_norm(x, 1, torch.full((1,), 300.0).half(), torch.zeros(1).half())
      (first,) = torch.autograd.grad(out[0, 0, 2], x, create_graph=True)
      assert torch.autograd.grad(first[0, 0, 0], x)[0].isfinite().all()

  normalize-empty-maximum:
    ops: [normalize]
    where: p == inf and length(x, axis) == 0
    findings: [raised]
    error: does not have an identity
    versions: ">=2.11"
    cause: >-
      The maximum norm of an empty axis is refused, although the result would be empty too.
    repro: |
      import torch
      torch.nn.functional.normalize(torch.zeros(2, 0), torch.inf)

  normalize-float16-epsilon:
    ops: [normalize]
    dtypes: [float16]
    where: eps == 1e-12 and values in ("zeros", "all_zero", "ties", "signed_zeros", "dyadic")
    findings: [non_finite]
    versions: ">=2.11"
    cause: >-
      The default eps is zero in float16, so a vector of zeros gives NaN.
    repro: |
      import torch
      assert torch.nn.functional.normalize(torch.zeros(1, 2).half()).isfinite().all()

  normalize-float16-norm-range:
    ops: [normalize]
    dtypes: [float16]
    where: values in ("ladder", "scattered", "subnormal")
    findings: [inaccurate]
    subjects: [out]
    ceiling: 900
    versions: ">=2.11"
    cause: >-
      The norm is stored in float16, where it overflows or is subnormal, and then divides the input.
    repro: |
      import torch
      assert torch.nn.functional.normalize(torch.full((1, 4), 4e4).half())[0, 0] == 0.5

  normalize-float16-gradient-powers:
    ops: [normalize]
    dtypes: [float16]
    where: grad and p == 3 and values in ("offset", "x300")
    findings: [non_finite]
    subjects: [grad_x, grad2_x, grad2_out]
    sometimes: true
    versions: ">=2.11"
    cause: >-
      The norm's backward raises the input and the norm to p - 1 in float16 before it divides them.
    repro: |
      import torch
      x = torch.full((1, 2), 300.0).half().requires_grad_()
      torch.nn.functional.normalize(x, 3)[0, 0].backward()
      assert x.grad.isfinite().all()

  normalize-16-bit-double-gradient-cancels:
    ops: [normalize]
    dtypes: [float16, bfloat16]
    where: grad == 2 and length(x, axis) == 1
    findings: [inaccurate]
    subjects: [grad2_x]
    ceiling: 8
    sometimes: true
    versions: ">=2.11"
    cause: >-
      The second derivative of x / |x| is composed of 16-bit terms of size 1 / x^2, which do not quite cancel.
    repro: |
      import torch
      x = torch.linspace(0.1, 0.5, 20)[:, None].bfloat16().requires_grad_()
      (first,) = torch.autograd.grad(torch.nn.functional.normalize(x, 3).sum(), x, create_graph=True)
      assert torch.autograd.grad(first.sum(), x)[0].abs().max() < 0.01

  adamw-float16-second-moment:
    ops: [adamw]
    kernels: [torch]
    dtypes: [float16]
    where: >-
      values in ("ties", "zeros", "all_zero", "small", "dyadic", "signed_zeros", "subnormal", "ladder", "scattered", "pairs")
      or values.startswith(("nan_", "-inf_")) or values == "inf_body"
    findings: [inaccurate, non_finite]
    subjects: [new_param]
    ceiling: 500
    versions: ">=2.11"
    cause: >-
      Unless fused, the step divides by the stored second moment's root plus eps. In float16 the default eps is zero,
      and the moment underflows or overflows.
    repro: |
      import torch
      param = torch.ones(1).half().requires_grad_()
      param.grad = torch.zeros(1).half()
      torch.optim.AdamW([param]).step()
      assert param.isfinite()

  group-norm-empty-weight-gradient:
    ops: [group_norm]
    where: grad and x.size == 0 and N * C
    findings: [non_finite]
    subjects: [grad_weight]
    versions: ">=2.11"
    cause: >-
      With samples but no positions, the weight's gradient is worked out from the statistics of nothing.
    repro: |
      import torch
      import torch.nn.functional as F
      weight = torch.ones(2, requires_grad=True)
      F.group_norm(torch.zeros(3, 2, 0), 1, weight).sum().backward()
      assert (weight.grad == 0).all()
