version: 1
issues:
  histogram-no-integer-kernel:
    ops: [histogram]
    dtypes: [int64]
    findings: [unsupported]
    versions: ">=2.11"
    cause: >-
      On the CPU, histc takes only floats.

  histogram-16-bit-steps:
    ops: [histogram]
    dtypes: [float16, bfloat16]
    where: size > 0
    findings: [inaccurate]
    ceiling: 140000
    versions: ">=2.11"
    cause: >-
      Bin positions and counts are both worked out in 16 bits, so values land in other bins and counts stall.
    repro: |
      import torch
      assert torch.zeros(1000).bfloat16().histc(1) == 1000

  median-expanded-reads-out-of-bounds:
    ops: [median]
    where: layout == "expanded" and axis is not None
    findings: [inaccurate, non_finite, unwritten, crashed]
    ceiling: 1e300
    sometimes: true
    versions: ">=2.11"
    cause: >-
      An axis of stride 0 is taken for a contiguous one, so the median is of whatever lies next in memory.
    repro: |
      import torch
      x = torch.tensor([7.0, 1.0, 2.0, 3.0, 4.0])[:1].expand(5)
      assert x.median(0).values == 7

  nansum-16-bit-partial-sums:
    ops: [nansum]
    dtypes: [float16, bfloat16]
    where: isinstance(axis, tuple) and len(axis) > 1 or axis is None and not contiguous
    findings: [inaccurate]
    subjects: [out]
    ceiling: 50
    versions: ">=2.11"
    cause: >-
      Over axes that do not merge into one, each partial sum is added into the 16-bit output.
    repro: |
      import torch
      assert torch.ones(1000, 2, 3).bfloat16().nansum((0, 2))[0] > 2900

  prod-16-bit-accumulation:
    ops: [prod]
    dtypes: [float16, bfloat16]
    where: length(x, axis) > 2
    findings: [inaccurate, bias, scale]
    ceiling: 400
    versions: ">=2.11"
    cause: >-
      Each partial product is rounded to 16 bits.
    repro: |
      import torch
      x = torch.full([1000], 1.0078125).bfloat16()
      assert abs(x.prod() / x.double().prod() - 1) < 2**-7

  prod-float16-partial-overflow:
    ops: [prod]
    dtypes: [float16]
    where: length(x, axis) > 2
    findings: [non_finite]
    subjects: [out]
    sometimes: true
    versions: ">=2.11"
    cause: >-
      A partial product in float16 overflows where the whole product fits.
    repro: |
      import itertools
      import torch
      assert all(torch.tensor(each).half().prod() == 256 for each in itertools.permutations([256.0, 256.0, 2.0**-8]))
