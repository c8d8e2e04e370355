version: 1
issues:
  matmul-int8-expanded:
    ops: [matmul, matmul_with_flatten]
    dtypes: [int8]
    where: layout == "expanded"
    findings: [inaccurate, unwritten]
    subjects: [out]
    ceiling: 5e9   # any int32
    sometimes: true
    versions: ">=2.11"
    cause: >-
      _int_mm returns arbitrary numbers for an operand with a stride of 0. Seen in 2.11.
    repro: |
      import torch
      x = torch.ones(1, 5, dtype=torch.int8).expand(37, 5)
      assert (torch._int_mm(x, torch.ones(5, 4, dtype=torch.int8)) == 5).all()

  addmv-16-bit-column-major:
    ops: [addmv]
    dtypes: [float16, bfloat16]
    where: layout == "transposed"
    findings: [inaccurate]
    subjects: [out]
    ceiling: 200
    versions: ">=2.11"
    cause: >-
      With a column-major matrix the product is rounded to 16 bits before the input is added.
    repro: |
      import torch
      mat = torch.tensor([[256.0, 256.0], [1.0, 1.0]]).bfloat16().T
      assert (torch.addmv(torch.full([2], -256.0).bfloat16(), mat, torch.ones(2).bfloat16()) == 1).all()

  scaled-matmul-empty-sum-unwritten:
    ops: [scaled_matmul_fp8]
    where: K == 0 and M * N > 0
    findings: [unwritten, inaccurate, non_finite]
    subjects: [out]
    ceiling: 1e300   # any number
    sometimes: true
    versions: ">=2.11"
    cause: >-
      On some CPUs an empty sum writes nothing, so the result is whatever its memory held, and has no bias.
    repro: |
      import torch
      a, one = torch.ones(4, 4).to(torch.float8_e4m3fn), torch.ones(())
      assert (torch._scaled_mm(a[:, :0], a[:0], one, one, torch.ones(4), out_dtype=torch.float32) == 1).all()

  scaled-matmul-strided-bias:
    ops: [scaled_matmul_fp8]
    where: layout in ("strided", "expanded")
    findings: [unwritten, inaccurate, non_finite]
    subjects: [out]
    ceiling: 1e8
    sometimes: true
    versions: ">=2.11"
    cause: >-
      On some CPUs the bias is read as if it were contiguous.
    repro: |
      import torch
      a, one = torch.ones(4, 4).to(torch.float8_e4m3fn), torch.ones(())
      bias = torch.arange(8.0)[::2]
      assert (torch._scaled_mm(a, a, one, one, bias, out_dtype=torch.float32) == 4 + bias).all()

  scaled-matmul-no-row-scales:
    ops: [scaled_matmul_fp8]
    where: scale_a.ndim == 2
    findings: [raised]
    error: only supports per-tensor scaling
    sometimes: true
    versions: ">=2.11"
    cause: >-
      The oneDNN path has no scales for rows and columns, and fails an internal assertion.
    repro: |
      import torch
      a = torch.ones(4, 4).to(torch.float8_e4m3fn)
      torch._scaled_mm(a, a, torch.ones(4, 1), torch.ones(1, 4), out_dtype=torch.bfloat16)

  scaled-matmul-overflows-to-nan:
    ops: [scaled_matmul_fp8]
    dtypes: [float8_e4m3fn]
    findings: [non_finite, unwritten]   # this format's only negative NaN is also the poison
    subjects: [out]
    sometimes: true
    versions: ">=2.11,<2.13"
    cause: >-
      A result past 448 becomes NaN, where on a GPU it saturates.
    repro: |
      import torch
      a, one = torch.ones(4, 4).to(torch.float8_e4m3fn), torch.ones(())
      assert (torch._scaled_mm(a, a, 1000 * one, one, out_dtype=a.dtype).float() == 448).all()

  quantize-channels-last:
    ops: [quantize]
    where: layout == "channels_last" and scale.ndim == 1 and axis % x.ndim > 1
    findings: [raised]
    error: supported only for axis = 0 or 1
    versions: ">=2.11"
    cause: >-
      A channels-last input is refused, and not copied, unless the axis is 0 or 1.
    repro: |
      import torch
      x = torch.ones(2, 3, 4, 5).to(memory_format=torch.channels_last)
      torch.quantize_per_channel(x, torch.ones(5), torch.zeros(5, dtype=torch.int64), 3, torch.qint8)

  attention-no-heads-crash:
    ops: [attention]
    where: H == 0
    findings: [crashed]
    error: SIGFPE
    sometimes: true
    versions: ">=2.11,<2.13"
    cause: >-
      The flash kernel divides the number of query heads by that of key heads.
    repro: |
      import torch
      x = torch.ones(1, 0, 3, 8)
      torch.nn.functional.scaled_dot_product_attention(x, x, x)

  attention-infinite-logit-gives-zeros:
    ops: [attention]
    dtypes: [float16, bfloat16]
    where: values.startswith(("inf_", "-inf_")) or values == "pairs"
    findings: [non_finite, inaccurate]
    subjects: [out]
    ceiling: 1e4
    sometimes: true
    versions: ">=2.11"
    cause: >-
      In 16 bits a row with a logit of +inf comes out as zeros, as if it were fully masked. In float32 it is NaN.
    repro: |
      import torch
      key, value = torch.zeros(1, 1, 128, 8).half(), torch.ones(1, 1, 128, 8).half()
      key[0, 0, 0, 0] = torch.inf
      assert (torch.nn.functional.scaled_dot_product_attention(value, key, value) != 0).all()
