version: 1
issues:
  histogram-no-bfloat16-kernel:
    ops: [histogram]
    dtypes: [bfloat16]
    findings: [unsupported]
    versions: ">=2.11"
    cause: >-
      On CUDA, histc has no kernel for bfloat16.

  histogram-refuses-float16:
    ops: [histogram]
    dtypes: [float16]
    findings: [raised, unsupported]
    error: HalfTensor is not supported
    versions: ">=2.11"
    cause: >-
      On CUDA, histc has no kernel for float16.
    repro: |
      import torch
      torch.ones(3, device="cuda").half().histc()

  histogram-integer-range-overflow:
    ops: [histogram]
    dtypes: [int64]
    where: min == max and values == "limits"
    findings: [inaccurate, crashed]
    ceiling: 335
    versions: ">=2.11"
    cause: >-
      (x - min) * bins is worked out in int64, and wraps around.
    repro: |
      import torch
      assert torch.tensor([0, 2**62], device="cuda").histc(4).tolist() == [1, 0, 0, 1]

  nanmean-float16-count-overflows:
    ops: [nanmean]
    dtypes: [float16]
    where: length(x, axis) > 65504
    findings: [inaccurate]
    subjects: [out, grad_x]
    ceiling: 2100
    sometimes: true
    versions: ">=2.11"
    cause: >-
      The count is converted to float16 for the division, where past 65,504 it is infinite and the mean 0.
    repro: |
      import torch
      assert torch.full([70000, 1], 0.5, device="cuda").half().nanmean(0) > 0.49

  cummax-16-bit-gradient-stalls:
    ops: [cummax]
    dtypes: [float16, bfloat16]
    where: grad and length(x, axis) > 100
    findings: [inaccurate, bias, scale]
    subjects: [grad_x]
    ceiling: 1000
    versions: ">=2.11"
    cause: >-
      The backward is a scatter_add with 16-bit atomics, so the sum for a long-lived maximum stops growing.
    repro: |
      import torch
      x = torch.arange(1000, 0, -1, device="cuda").eq(1000).bfloat16().requires_grad_()
      assert torch.autograd.grad(x.cummax(0).values.sum(), x)[0][0] == 1000

  logcumsumexp-16-bit-accumulation:
    ops: [logcumsumexp]
    dtypes: [float16, bfloat16]
    where: length(x, axis) > 2
    findings: [inaccurate, bias, scale]
    ceiling: 1000
    versions: ">=2.11"
    cause: >-
      The running logarithm is kept in the 16-bit type, so small terms stop counting.
    repro: |
      import torch
      assert torch.zeros(1000, 2, device="cuda").bfloat16().logcumsumexp(0)[-1, 0] > 6.8  # log(1000)
