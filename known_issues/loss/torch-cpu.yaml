version: 1
issues:
  adamw-fused-ignores-strides:
    ops: [adamw]
    kernels: [fused]
    where: not contiguous
    findings: [inaccurate, non_finite, out_of_bounds, crashed]
    ceiling: 1e300
    sometimes: true
    versions: ">=2.11"
    cause: >-
      The fused step walks each tensor's memory as if it were contiguous, and checks nothing. It pairs the wrong
      elements, writes between those of a strided parameter, and reads past an expanded gradient.
    repro: |
      import torch
      param = torch.zeros(2, 2, requires_grad=True)
      param.grad = torch.tensor([[0.0, 0.0], [1.0, 0.0]]).T
      torch.optim.AdamW([param], fused=True).step()
      assert param[0, 1] < 0

  nll-loss-float16-sum-range:
    ops: [nll_loss, cross_entropy]
    dtypes: [float16]
    where: >-
      reduction != "none" and (target.size > 10000
      or values in ("x300", "offset", "negative_offset", "ladder", "scattered", "small", "subnormal", "outlier"))
    findings: [inaccurate, non_finite]
    subjects: [out, grad_x]
    ceiling: 600
    versions: ">=2.11"
    cause: >-
      The weighted losses, their sum and the total weight are kept in float16, and leave its range before the mean
      divides them.
    repro: |
      import torch
      import torch.nn.functional as F
      assert F.cross_entropy(torch.zeros(10000, 1000).half(), torch.zeros(10000).long()).isfinite()

  nll-loss-bfloat16-partial-sums:
    ops: [nll_loss, cross_entropy]
    dtypes: [bfloat16]
    where: reduction != "none" and target.size > 16
    findings: [inaccurate]
    subjects: [out]
    ceiling: 4
    sometimes: true
    versions: ">=2.11"
    cause: >-
      The partial sums of the losses and of the weights are kept in bfloat16.
    repro: |
      import torch
      import torch.nn.functional as F
      target = torch.zeros(128).long()
      for loss in torch.linspace(1, 2, 128).bfloat16():
          assert abs(F.nll_loss(-loss.repeat(128, 1), target) - loss) <= 2**-7

  batch-norm-16-bit-momentum:
    ops: [batch_norm]
    dtypes: [float16, bfloat16]
    where: training and momentum == 0.1
    findings: [bias]
    subjects: [new_mean, new_var]
    ceiling: 5
    versions: ">=2.11"
    cause: >-
      The momentum and its complement are rounded to the statistics' type, and in bfloat16 add up to 0.9985.
    repro: |
      import torch
      import torch.nn.functional as F
      mean = torch.linspace(1, 2, 128).bfloat16()
      before = mean.clone()
      F.batch_norm(before.repeat(2, 1), mean, torch.ones_like(mean), training=True)
      assert abs((mean.float() - before).mean()) < 5e-4

  channel-norms-16-bit-statistics:
    ops: [batch_norm, group_norm, instance_norm]
    dtypes: [float16, bfloat16]
    where: >-
      grad and (values in ("offset", "constant") or values == "positive" and x.size > 1000 or x.shape[-1] <= 2
      or x.ndim == 2)
    findings: [inaccurate]
    subjects: [grad_x, grad_weight]
    ceiling: 100
    versions: ">=2.11"
    cause: >-
      The mean and the reciprocal deviation are saved for the backward in 16 bits.
    repro: |
      import torch
      import torch.nn.functional as F
      x = torch.tensor([[[1000.0, 1000.5, 1000.5]]]).half().requires_grad_()
      (gradient,) = torch.autograd.grad(F.group_norm(x, 1)[0, 0, 0], x)
      assert gradient.abs().max() < 0.01

  group-norm-channels-last-variance:
    ops: [group_norm]
    where: layout == "channels_last" and values == "offset"
    findings: [inaccurate]
    subjects: [out]
    ceiling: 100
    versions: ">=2.11"
    cause: >-
      For a channels-last input the variance is taken as E[x^2] - E[x]^2, which cancels when the mean is large beside
      the spread.
    repro: |
      import torch
      import torch.nn.functional as F
      x = 1000 + torch.arange(8.0).reshape(1, 2, 2, 2) / 7
      out = F.group_norm(x.to(memory_format=torch.channels_last), 1)
      assert torch.allclose(out, F.group_norm(x, 1), atol=0.01)

  cross-entropy-16-bit-softmax-sum:
    ops: [adaptive_log_softmax_with_loss, cross_entropy]
    dtypes: [float16, bfloat16]
    where: values in ("x8", "x300", "ascending", "descending", "dense", "dyadic", "outlier", "ladder", "scattered")
    findings: [inaccurate]
    subjects: [out, output]
    ceiling: 20
    sometimes: true
    versions: ">=2.11"
    cause: >-
      log_softmax rounds its sum to 16 bits before it takes the logarithm, so a confident prediction's loss is lost.
    repro: |
      import torch
      import torch.nn.functional as F
      assert F.cross_entropy(torch.tensor([[0.0, -8.0]]).half(), torch.zeros(1).long()) > 3e-4
