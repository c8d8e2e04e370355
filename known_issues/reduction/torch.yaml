version: 1
issues:
  bincount-empty-dtype:
    ops: [bincount]
    where: N == 0 and not omitted
    findings: [dtype]
    versions: ">=2.11"
    cause: >-
      An empty input gives int64 zeros, even with float weights.
    repro: |
      import torch
      assert torch.bincount(torch.zeros(0, dtype=torch.int64), torch.zeros(0), 2).dtype == torch.float32

  dist-zero-order-backward-raises:
    ops: [dist]
    where: grad and p == 0
    findings: [raised]
    error: Expected a proper Tensor
    versions: ">=2.11"
    cause: >-
      The backward of the zero norm gives an undefined tensor, which dist negates for its second operand.
    repro: |
      import torch
      y = torch.ones(2, requires_grad=True)
      torch.dist(torch.zeros(2), y, 0).backward()

  norm-zero-order-no-gradient:
    ops: [vector_norm]
    where: grad and p == 0 and size == 0
    findings: [no_gradient]
    versions: ">=2.11"
    cause: >-
      The backward of the zero norm gives an undefined tensor in place of zeros.
    repro: |
      import torch
      x = torch.ones(0, requires_grad=True)
      torch.linalg.vector_norm(x, 0).backward()
      assert x.grad is not None

  norm-float16-gradient-powers-out-of-range:
    ops: [vector_norm, dist]
    dtypes: [float16]
    where: grad and p in (3, 0.5, -1)
    findings: [non_finite, inaccurate]
    subjects: [grad_x, grad_y, grad2_x, grad2_y, grad2_out]
    ceiling: 5
    sometimes: true
    versions: ">=2.11"
    cause: >-
      The backward raises the elements and the norm to the power p - 1 separately, in float16.
    repro: |
      import torch
      x = torch.tensor([0.001, 1.0]).half().requires_grad_()
      assert torch.autograd.grad(torch.linalg.vector_norm(x, -1), x)[0].isfinite().all()

  nanmean-16-bit-sum:
    ops: [nanmean]
    dtypes: [float16, bfloat16]
    where: length(x, axis) > 2
    findings: [inaccurate]
    subjects: [out]
    ceiling: 50
    versions: ">=2.11"
    cause: >-
      It is nansum divided by a count, and the sum is rounded to 16 bits in between.
    repro: |
      import torch
      x = torch.linspace(1, 2, 3000).bfloat16().reshape(-1, 3)
      assert torch.equal(x.nanmean(1), x.double().mean(1).bfloat16())

  nanmean-float16-sum-overflows:
    ops: [nanmean]
    dtypes: [float16]
    where: values in ("offset", "negative_offset", "ladder", "scattered", "x300") or length(x, axis) > 65504
    findings: [non_finite]
    subjects: [out]
    versions: ">=2.11"
    cause: >-
      The sum is stored in float16 before it is divided, and overflows past 65,504.
    repro: |
      import torch
      assert torch.full([200], 400.0).half().nanmean() == 400

  prod-16-bit-double-gradient:
    ops: [prod]
    dtypes: [float16, bfloat16]
    checks: [double_gradient]
    findings: [inaccurate]
    subjects: [grad2_x]
    ceiling: 20
    sometimes: true
    versions: ">=2.11"
    cause: >-
      The backward divides the product by x, so its own derivative cancels between terms rounded to 16 bits.
    repro: |
      import torch
      x = torch.linspace(1, 2, 600).bfloat16().reshape(-1, 2).requires_grad_()
      (gradient,) = torch.autograd.grad(x.prod(1).sum(), x, create_graph=True)
      assert not torch.autograd.grad(gradient[:, 0].sum(), x)[0][:, 0].any()  # a product is linear in each factor

  variance-gradient-from-rounded-mean:
    ops: [var, std]
    dtypes: [float16, bfloat16]
    where: grad and (values == "offset" or length(x, axis) <= 3)
    findings: [inaccurate]
    subjects: [grad_x]
    ceiling: 100
    versions: ">=2.11"
    cause: >-
      The backward subtracts a mean that is rounded to 16 bits, which loses deviations that are small beside it.
    repro: |
      import torch
      x = torch.tensor([256.0, 258.0, 258.0]).bfloat16().requires_grad_()
      assert torch.autograd.grad(x.var(), x)[0][1] > 0  # 2 / 3

  std-double-gradient-nan-at-zero:
    ops: [std]
    where: grad == 2 and (length(x, axis) == 1 or values in ("ties", "zeros"))
    findings: [non_finite]
    subjects: [grad2_x, grad2_out]
    versions: ">=2.11"
    cause: >-
      The backward divides by a result of 0 and masks the quotient afterwards, so its own derivative is 0 / 0.
    repro: |
      import torch
      x, upstream = torch.ones(1, requires_grad=True), torch.ones((), requires_grad=True)
      (gradient,) = torch.autograd.grad(x.std(correction=0), x, upstream, create_graph=True)
      assert torch.autograd.grad(gradient.sum(), upstream)[0] == 0

  logcumsumexp-gradient-from-rounded-result:
    ops: [logcumsumexp]
    dtypes: [float16, bfloat16]
    where: grad and values in ("x8", "x300", "offset")
    findings: [inaccurate]
    subjects: [grad_x, grad2_x, grad2_out]
    ceiling: 2000
    versions: ">=2.11"
    cause: >-
      The backward works with logarithms in 16 bits, so the rounding of a large result becomes a factor.
    repro: |
      import torch
      x = torch.tensor([300.0, 300.0]).bfloat16().requires_grad_()
      assert torch.autograd.grad(x.logcumsumexp(0).sum(), x)[0].tolist() == [1.5, 0.5]

  mode-nan-breaks-the-sort:
    ops: [mode]
    where: values.startswith("nan_") or values == "pairs"
    findings: [inaccurate]
    ceiling: 200
    versions: ">=2.11"
    cause: >-
      It sorts with a plain <, under which NaN leaves equal values apart, so a rarer value can win.
    repro: |
      import torch
      assert torch.tensor([1.0, 2.0, float("nan"), 2.0, 3.0]).mode().values == 2
