version: 1
issues:
  adamw-fused-refuses-strides:
    ops: [adamw]
    kernels: [fused]
    where: not contiguous
    findings: [raised]
    error: must have same dtype, device, and layout
    versions: ">=2.11"
    cause: >-
      The fused step takes only dense tensors with equal strides, and has no slower path for the others.
    repro: |
      import torch
      param = torch.zeros(2, 2, device="cuda", requires_grad=True)
      param.grad = torch.ones(2, 2, device="cuda").T
      torch.optim.AdamW([param], fused=True).step()

  nll-loss-float16-product-range:
    ops: [nll_loss]
    dtypes: [float16]
    where: >-
      reduction != "none" and values in ("x300", "offset", "negative_offset", "ladder", "scattered", "small", "subnormal")
    findings: [inaccurate, non_finite]
    subjects: [out]
    ceiling: 600
    versions: ">=2.11"
    cause: >-
      Each weighted loss is rounded to float16, and with spatial axes their sum is too, before the mean divides it.
    repro: |
      import torch
      import torch.nn.functional as F
      x, weight = torch.full((1, 1), -4e4).half().cuda(), torch.full((1,), 2.0).half().cuda()
      assert F.nll_loss(x, torch.zeros(1).long().cuda(), weight).isfinite()

  batch-norm-cudnn-six-axes:
    ops: [batch_norm, instance_norm]
    dtypes: [float64, float32]
    where: x.ndim > 5
    findings: [raised]
    error: Expected 2 to 5 dimensions
    versions: ">=2.11"
    cause: >-
      cuDNN is chosen without a look at the rank, although the native kernel takes any.
    repro: |
      import torch
      import torch.nn.functional as F
      ones = torch.ones(2, device="cuda")
      F.batch_norm(torch.randn([2] * 6, device="cuda"), None, None, ones, ones, training=True)

  batch-norm-cudnn-strided-statistics:
    ops: [batch_norm]
    dtypes: [float64, float32]
    where: training and layout == "strided"
    findings: [inaccurate]
    subjects: [new_mean, new_var]
    ceiling: 1e15
    versions: ">=2.11"
    cause: >-
      cuDNN is given contiguous copies of strided running statistics, and only the copies are updated.
    repro: |
      import torch
      import torch.nn.functional as F
      mean, ones = torch.zeros(4, device="cuda")[::2], torch.ones(2, device="cuda")
      F.batch_norm(torch.ones(3, 2, 4, device="cuda"), mean, ones.clone(), ones, ones, training=True)
      assert mean[0] > 0

  batch-norm-bias-without-weight:
    ops: [batch_norm, instance_norm]
    where: grad and omitted == ("weight",)
    findings: [raised]
    error: tensor does not have a device
    versions: ">=2.11"
    cause: >-
      The backward allocates the bias's gradient like the weight, which is absent.
    repro: |
      import torch
      import torch.nn.functional as F
      x = torch.randn(3, 5, 37, device="cuda", requires_grad=True)
      F.instance_norm(x, bias=torch.zeros(5, device="cuda", requires_grad=True)).sum().backward()

  group-norm-no-channels:
    ops: [group_norm]
    where: C == 0 and N
    findings: [raised]
    error: "CUDA error: invalid"
    versions: ">=2.11"
    cause: >-
      With samples but no channels, a kernel is launched on an empty grid.
    repro: |
      import torch
      import torch.nn.functional as F
      empty = torch.zeros(0, device="cuda")
      F.group_norm(torch.zeros(3, 0, 4, device="cuda"), 2, empty, empty)

  group-norm-16-bit-statistics:
    ops: [group_norm]
    dtypes: [float16, bfloat16]
    where: grad and (values in ("offset", "constant") or values == "positive" and x.size > 1000 or x.ndim == 2)
    findings: [inaccurate]
    subjects: [grad_x, grad_weight]
    ceiling: 100
    versions: ">=2.11"
    cause: >-
      The mean and the reciprocal deviation are saved for the backward in 16 bits.
    repro: |
      import torch
      import torch.nn.functional as F
      x = torch.tensor([[[1000.0, 1000.5, 1000.5]]]).half().cuda().requires_grad_()
      (gradient,) = torch.autograd.grad(F.group_norm(x, 1)[0, 0, 0], x)
      assert gradient.abs().max() < 0.01
