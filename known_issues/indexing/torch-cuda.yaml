version: 1
issues:
  embedding-gradient-abort:
    ops: [embedding]
    checks: [zero_size]
    where: grad and D == 0
    findings: [crashed]
    error: SIGABRT
    sometimes: true
    versions: ">=2.11"
    cause: >-
      The backward launches its kernel on a table with no columns, and the illegal access may end the process before
      it can be raised.
    repro: |
      import torch
      import torch.nn.functional as F
      weight = torch.zeros(4, 0, device="cuda", requires_grad=True)
      F.embedding(torch.arange(15, device="cuda").reshape(3, 5) % 4, weight).sum().backward()
      torch.cuda.synchronize()

  gather-gradient-16-bit-atomics:
    ops: [gather]
    dtypes: [float16, bfloat16]
    where: grad and index.size > 4 * length(x, axis)
    findings: [inaccurate]
    subjects: [grad_x]
    ceiling: 700
    versions: ">=2.11"
    cause: >-
      index_select's backward adds repeated indices by 16-bit atomics, with a rounding each.
    repro: |
      import torch
      x = torch.ones(1, device="cuda").bfloat16().requires_grad_()
      assert torch.autograd.grad(x.index_select(0, torch.zeros(1000, device="cuda").long()).sum(), x)[0] == 1000

  index-sample-gradient-16-bit-atomics:
    ops: [index_sample]
    dtypes: [float16, bfloat16]
    where: grad and N > 4 * D
    findings: [inaccurate]
    subjects: [grad_x]
    ceiling: 700
    versions: ">=2.11"
    cause: >-
      gather's backward adds repeated indices by 16-bit atomics, with a rounding each.
    repro: |
      import torch
      x = torch.ones(1, device="cuda").bfloat16().requires_grad_()
      assert torch.autograd.grad(x.gather(0, torch.zeros(1000, device="cuda").long()).sum(), x)[0] == 1000

  take-along-axis-gradient-16-bit-atomics:
    ops: [take_along_axis]
    dtypes: [float16, bfloat16]
    where: grad and N > 4 * length(x, axis)
    findings: [inaccurate]
    subjects: [grad_x]
    ceiling: 700
    versions: ">=2.11"
    cause: >-
      gather's backward adds repeated indices by 16-bit atomics, with a rounding each.
    repro: |
      import torch
      x = torch.ones(1, device="cuda").bfloat16().requires_grad_()
      assert torch.autograd.grad(x.gather(0, torch.zeros(1000, device="cuda").long()).sum(), x)[0] == 1000

  index-put-wide-rows-sum-in-16-bits:
    ops: [index_put]
    dtypes: [float16, bfloat16]
    where: accumulate and indices[0].size > 1 and length(x, tuple(range(len(indices), x.ndim))) > 32
    findings: [inaccurate]
    subjects: [out]
    ceiling: 2000
    versions: ">=2.11"
    cause: >-
      Where an index names more elements than a warp has threads, the sum is stored in 16 bits after each repeat.
    repro: |
      import torch
      x, value = torch.zeros(1, 33, device="cuda").bfloat16(), torch.ones(1000, 33, device="cuda").bfloat16()
      assert x.index_put((torch.zeros(1000, device="cuda").long(),), value, accumulate=True)[0, 0] == 1000

  put-along-axis-16-bit-atomics:
    ops: [put_along_axis]
    dtypes: [float16, bfloat16]
    where: reduce in ("add", "mean", "mul") and N > 1
    findings: [inaccurate]
    subjects: [out]
    ceiling: 400
    versions: ">=2.11"
    cause: >-
      scatter_reduce combines repeated indices by 16-bit atomics, with a rounding each.
    repro: |
      import torch
      x, source = torch.zeros(1, device="cuda").bfloat16(), torch.ones(1000, device="cuda").bfloat16()
      assert x.scatter_reduce(0, torch.zeros(1000, device="cuda").long(), source, "sum")[0] == 1000
