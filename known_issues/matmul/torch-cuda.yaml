version: 1
issues:
  dot-no-integer-kernel:
    ops: [dot]
    dtypes: [int64]
    findings: [unsupported]
    versions: ">=2.11"
    cause: >-
      cuBLAS has no int64 products.

  linear-16-bit-split-k:
    ops: [addmm, linear]
    dtypes: [float16, bfloat16]
    where: K >= 128
    findings: [inaccurate, non_finite]
    subjects: [out]
    ceiling: 500
    sometimes: true
    versions: ">=2.11"
    cause: >-
      cuBLAS adds split-K partial sums in 16 bits, as `allow_bf16_reduced_precision_reduction` and its float16 twin
      let it by default. In float16 they can overflow although the whole sum fits.
    repro: |
      import torch
      torch.manual_seed(0)
      x, weight = (torch.randn(rows, 259, device="cuda").bfloat16() for rows in (131, 67))
      bias = torch.randn(67, device="cuda").bfloat16()
      got = torch.nn.functional.linear(x, weight.T.contiguous().T, bias)
      assert torch.allclose(got.double(), x.double() @ weight.double().T + bias, rtol=2**-7, atol=1e-3)

  matmul-with-flatten-16-bit-split-k:
    ops: [matmul_with_flatten]
    dtypes: [float16, bfloat16]
    where: K * J >= 12
    findings: [inaccurate]
    subjects: [out]
    ceiling: 300
    sometimes: true
    versions: ">=2.11"
    cause: >-
      cuBLAS adds partial sums in 16 bits, as torch lets it by default, for some shapes even with twelve terms.
    repro: |
      import torch
      torch.manual_seed(0)
      x, y = torch.randn(8, 12, device="cuda").bfloat16(), torch.randn(12, 8, device="cuda").bfloat16()
      assert torch.allclose((x @ y).double(), x.double() @ y.double(), rtol=2**-7, atol=1e-4)

  addmm-input-after-rounding:
    ops: [addmm, addmv]
    dtypes: [float16, bfloat16]
    where: M >= 8 and beta != 0
    findings: [inaccurate]
    subjects: [out]
    ceiling: 300
    sometimes: true
    versions: ">=2.11"
    cause: >-
      Some of the kernels that cuBLAS picks round the product to 16 bits before they add the input.
    repro: |
      import torch
      torch.manual_seed(0)
      input, x, y = (torch.randn(shape, device="cuda").bfloat16() for shape in ([64, 128], [64, 32], [32, 128]))
      assert torch.allclose(torch.addmm(input, x, y).double(), input + x.double() @ y.double(), rtol=2**-7, atol=1e-3)

  scaled-matmul-short-accumulator:
    ops: [scaled_matmul_fp8]
    findings: [inaccurate]
    subjects: [out]
    ceiling: 60
    versions: ">=2.11"
    cause: >-
      Hopper's float8 tensor cores keep about 14 bits of a sum, even without `use_fast_accum`.
    repro: |
      import torch
      a, one = torch.zeros(32, 32, device="cuda"), torch.ones((), device="cuda")
      a[:, 0], a[:, 1] = 256, 0.5
      a = a.to(torch.float8_e4m3fn)
      assert (torch._scaled_mm(a, a.T, one, one, out_dtype=torch.float32) == 65536.25).all()

  scaled-matmul-two-e5m2:
    ops: [scaled_matmul_fp8]
    findings: [unsupported]
    error: two Float8_e5m2
    versions: ">=2.11"
    cause: >-
      cuBLASLt needs at least one operand in e4m3.

  scaled-matmul-no-float32-bias:
    ops: [scaled_matmul_fp8]
    dtypes: [float32]
    where: not omitted
    findings: [raised]
    error: Bias is not supported
    versions: ">=2.11"
    cause: >-
      torch refuses a bias with a float32 result on the GPU, though not on the CPU.
    repro: |
      import torch
      a, ones = torch.ones(32, 32, device="cuda").to(torch.float8_e4m3fn), torch.ones(32, device="cuda")
      torch._scaled_mm(a, a.T, ones[0], ones[0], ones, out_dtype=torch.float32)

  scaled-matmul-row-scales-to-float8:
    ops: [scaled_matmul_fp8]
    dtypes: [float8_e4m3fn]
    where: scale_a.ndim == 2
    findings: [raised]
    error: CUBLAS_STATUS_INVALID_VALUE
    versions: ">=2.11"
    cause: >-
      cuBLASLt has no kernel with scales for rows and columns and a float8 result.
    repro: |
      import torch
      a, ones = torch.ones(32, 32, device="cuda").to(torch.float8_e4m3fn), torch.ones(32, device="cuda")
      torch._scaled_mm(a, a.T, ones[:, None], ones[None], ones.bfloat16(), out_dtype=a.dtype)

  scaled-matmul-unaligned-scale:
    ops: [scaled_matmul_fp8]
    where: not aligned
    findings: [raised]
    error: CUBLAS_STATUS_NOT_SUPPORTED
    versions: ">=2.11"
    cause: >-
      cuBLASLt needs aligned scales, and torch neither checks nor copies them.
    repro: |
      import torch
      a, scales = torch.ones(32, 32, device="cuda").to(torch.float8_e4m3fn), torch.ones(2, device="cuda")
      torch._scaled_mm(a, a.T, scales[0], scales[1], out_dtype=torch.bfloat16)

  attention-unaligned-rows:
    ops: [attention]
    dtypes: [float32, float16, bfloat16]
    where: layout in ("offset", "padded")
    findings: [crashed, raised, inaccurate, non_finite, unwritten, modified, out_of_bounds]
    ceiling: 1e300   # any number
    sometimes: true
    versions: ">=2.11"
    cause: >-
      The fused kernels are picked without checking that each row starts on a 16-byte boundary. In 16 bits the forward
      then reads the wrong elements with no error. Otherwise the call raises, or ruins the CUDA context.
    repro: |
      import torch
      import torch.nn.functional as F
      torch.manual_seed(0)
      x = torch.randn(1 + 2 * 37 * 8, device="cuda").half()[1:].view(1, 2, 37, 8)
      got, expected = (F.scaled_dot_product_attention(each, each, each) for each in (x, x.clone()))
      assert torch.allclose(got, expected, atol=1e-2)

  attention-fully-masked-rows:
    ops: [attention]
    dtypes: [float16, bfloat16]
    where: MASK == 3 and not omitted and D % 8 == 0
    findings: [inaccurate]
    ceiling: 1e42
    versions: ">=2.11"
    cause: >-
      In 16 bits a query that sees no key attends to the masked ones, and passes gradients to them. In float32, and on
      the CPU, it gives zeros.
    repro: |
      import torch
      x, mask = torch.ones(1, 2, 3, 8, device="cuda").half(), torch.zeros(1, 2, 3, 3, dtype=torch.bool, device="cuda")
      assert (torch.nn.functional.scaled_dot_product_attention(x, x, x, mask) == 0).all()

  attention-empty-batch:
    ops: [attention]
    dtypes: [float32, float16, bfloat16]
    where: B == 0 or H == 0
    findings: [malformed, raised]
    versions: ">=2.11"
    cause: >-
      With no sequences or no heads, the 16-bit kernel returns None. With no heads, the float32 backward fails an
      internal assertion.
    repro: |
      import torch
      x = torch.ones(0, 2, 3, 8, device="cuda").half()
      assert torch.nn.functional.scaled_dot_product_attention(x, x, x) is not None
