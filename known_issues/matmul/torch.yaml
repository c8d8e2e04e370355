version: 1
issues:
  addmv-no-rows-shape:
    ops: [addmv]
    where: M == 0 and input.size == 1
    findings: [shape]
    versions: ">=2.11"
    cause: >-
      With an empty matrix the result is beta times the input, which is not first broadcast to the matrix's rows.
    repro: |
      import torch
      assert torch.addmv(torch.ones(1), torch.ones(0, 5), torch.ones(5)).shape == (0,)

  addmv-16-bit-scalars:
    ops: [addmv]
    dtypes: [float16, bfloat16]
    where: alpha != 1 or beta not in (0, 1)
    findings: [inaccurate, bias]
    subjects: [out]
    ceiling: 400
    versions: ">=2.11"
    cause: >-
      alpha and beta are rounded to 16 bits before they are used, which addmm does not do.
    repro: |
      import torch
      one = torch.ones(1, dtype=torch.bfloat16)
      assert torch.addmv(-one, one[None], one, alpha=1.003) > 0

  linear-bias-after-rounding:
    ops: [linear]
    dtypes: [float16, bfloat16]
    where: x.ndim > 2 and not contiguous
    findings: [inaccurate]
    subjects: [out]
    ceiling: 300
    versions: ">=2.11"
    cause: >-
      An input that cannot be viewed as a matrix goes through matmul and add, with a rounding between them.
    repro: |
      import torch
      x = torch.tensor([256.0, 1.0]).bfloat16().repeat(2, 2, 1).transpose(0, 1)
      out = torch.nn.functional.linear(x, torch.ones(1, 2).bfloat16(), torch.tensor([-256.0]).bfloat16())
      assert (out == 1).all()

  einsum-rounds-an-early-sum:
    ops: [einsum]
    dtypes: [float16, bfloat16]
    where: equation in ("mk,kn->n", "mk,kn,nb->mb")
    findings: [bias]
    subjects: [out]
    ceiling: 5
    sometimes: true
    versions: ">=2.11"
    cause: >-
      An intermediate result is stored in 16 bits. Where it has few elements, all outputs share their rounding errors.
    repro: |
      import torch
      x, y = torch.tensor([[256.0], [1.0]]).bfloat16(), torch.tensor([[3.0]]).bfloat16()
      assert torch.einsum("mk,kn->n", x, y) == 772  # 771, rounded

  cast-float8-rounds-twice:
    ops: [cast]
    dtypes: [float64]
    where: to.startswith("float8")
    findings: [inaccurate]
    subjects: [out]
    ceiling: 2   # ulp, as the op is exact
    versions: ">=2.11"
    cause: >-
      float64 goes to float8 by way of float32, so a value just past a tie rounds the wrong way.
    repro: |
      import torch
      assert torch.tensor(1 + 2**-4 + 2**-40, dtype=torch.float64).to(torch.float8_e4m3fn).item() == 1.125
