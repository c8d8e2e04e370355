version: 1
issues:
  index-put-sums-in-16-bits:
    ops: [index_put]
    dtypes: [float16, bfloat16]
    where: accumulate and indices[0].size > 1
    findings: [inaccurate]
    subjects: [out]
    ceiling: 2000
    versions: ">=2.11"
    cause: >-
      Each repeat of an index is added into the 16-bit result, with a rounding every time.
    repro: |
      import torch
      x, value = torch.zeros(1).bfloat16(), torch.ones(1000).bfloat16()
      assert x.index_put((torch.zeros(1000).long(),), value, accumulate=True)[0] == 1000
