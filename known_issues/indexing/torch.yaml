version: 1
issues:
  index-put-gradient-duplicates:
    ops: [index_put]
    where: grad and not distinct and not accumulate
    findings: [inaccurate]
    subjects: [grad_value, grad2_out]
    ceiling: 1e10
    versions: ">=2.11"
    cause: >-
      The backward gathers the upstream gradient for every value, also for those that another overwrote. The manual
      calls duplicates undefined.
    repro: |
      import torch
      value = torch.tensor([3.0, 4.0], requires_grad=True)
      assert torch.autograd.grad(torch.zeros(2).index_put((torch.tensor([1, 1]),), value).sum(), value)[0].sum() == 1

  put-along-axis-gradient-duplicates:
    ops: [put_along_axis]
    where: grad and not distinct and reduce == "assign"
    findings: [inaccurate]
    subjects: [grad_source, grad2_out]
    ceiling: 1e10
    versions: ">=2.11"
    cause: >-
      scatter's backward gathers the upstream gradient for every value, also for those that another overwrote. The
      manual warns of it.
    repro: |
      import torch
      source = torch.tensor([3.0, 4.0], requires_grad=True)
      assert torch.autograd.grad(torch.zeros(2).scatter(0, torch.tensor([1, 1]), source).sum(), source)[0].sum() == 1

  put-along-axis-gradient-counts-self:
    ops: [put_along_axis]
    where: >-
      grad and reduce in ("amax", "amin") and not include_self
      and values in ("ties", "zeros", "all_zero", "constant", "offset")
    findings: [inaccurate]
    subjects: [grad_source]
    ceiling: 2e9
    versions: ">=2.11"
    cause: >-
      scatter_reduce divides the gradient among the ties, and an element of x that equals the result counts as one of
      them though it was left out.
    repro: |
      import torch
      source = torch.zeros(1, requires_grad=True)
      out = torch.zeros(1).scatter_reduce(0, torch.tensor([0]), source, "amax", include_self=False)
      assert torch.autograd.grad(out, source)[0] == 1
