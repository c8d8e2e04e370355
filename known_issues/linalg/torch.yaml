# What torch gets wrong on any device. Each repro asserts the right behaviour, and so fails today.
version: 1
issues:
  det-no-float16-kernel:
    ops: [det]
    kernels: [torch]
    dtypes: [float16]
    findings: [unsupported]
    versions: ">=2.11"
    cause: >-
      The LU factorisation has no float16 kernel.

  det-gradient-singular:
    ops: [det]
    where: grad and values in ("singular", "ties", "zeros", "all_zero", "constant")
    findings: [inaccurate]
    subjects: [grad_x]
    ceiling: 3e9
    versions: ">=2.11"
    cause: >-
      The backward is a solve scaled by the determinant, and so is zero where that is. The cofactors are not zero at a
      rank of N - 1.
    repro: |
      import torch
      x = torch.tensor([[1.0, 2.0], [2.0, 4.0]], requires_grad=True)
      assert torch.autograd.grad(torch.linalg.det(x), x)[0].round().tolist() == [[4, -2], [-2, 1]]

  cholesky-complex-gradient-not-hermitian:
    ops: [cholesky]
    dtypes: [complex64]
    where: grad
    findings: [inaccurate]
    subjects: [grad_x, grad2_x, grad2_out]
    ceiling: 2e6
    versions: ">=2.11"
    cause: >-
      The backward keeps the imaginary diagonal of L^H times the upstream gradient, which adds a skew-Hermitian term.
      Only the Hermitian part of the gradient is right.
    repro: |
      import torch
      x = torch.ones(1, 1, dtype=torch.complex64, requires_grad=True)
      assert torch.autograd.grad(torch.linalg.cholesky(x).imag.sum(), x)[0] == 0  # the factor is always real

  cdist-cancels-past-25-points:
    ops: [cdist]
    where: >-
      p == 2 and max(M, N) > 25 and compute_mode.startswith("use_mm")
      and (K <= 5 or values in ("offset", "negative_offset", "outlier", "ascending", "descending"))
    findings: [inaccurate]
    subjects: [out]
    ceiling: 700
    versions: ">=2.11"
    cause: >-
      By default, more than 25 points go through |x|^2 - 2 x.y + |y|^2, which cancels for close points far from 0.
    repro: |
      import torch
      assert torch.cdist(torch.full([26, 1], 10000.0), torch.full([1, 1], 10001.0))[0] == 1

  cdist-maximum-drops-nan:
    ops: [cdist]
    where: p == inf and (values.startswith("nan_") or values == "pairs")
    findings: [non_finite]
    subjects: [out]
    versions: ">=2.11"
    cause: >-
      The maximum over the coordinates skips NaN.
    repro: |
      import torch
      assert torch.cdist(torch.tensor([[1.0, torch.nan, 2.0]]), torch.zeros(1, 3), torch.inf).isnan()

  det-no-gradient-when-empty:
    ops: [det]
    where: grad and size == 0
    findings: [no_gradient]
    sometimes: true
    versions: ">=2.11,<2.13"
    cause: >-
      The backward returns no tensor for an empty input.
    repro: |
      import torch
      x = torch.ones(0, 3, 3, requires_grad=True)
      assert torch.autograd.grad(torch.linalg.det(x).sum(), x, allow_unused=True)[0] is not None

  cross-rounds-products:
    ops: [cross]
    dtypes: [float16, bfloat16]
    where: size > 0
    findings: [inaccurate]
    subjects: [out]
    ceiling: 10000
    versions: ">=2.11"
    cause: >-
      Both products are rounded to 16 bits before one is subtracted from the other.
    repro: |
      import torch
      x, y = torch.tensor([[0, 17, 16], [0, 18, 17]]).bfloat16()
      assert torch.linalg.cross(x, y)[0] == 17 * 17 - 16 * 18

  cross-float16-products-overflow:
    ops: [cross]
    dtypes: [float16]
    where: values in ("x300", "offset", "negative_offset", "ladder", "scattered")
    findings: [non_finite]
    subjects: [out]
    versions: ">=2.11"
    cause: >-
      The products overflow float16, though their difference fits.
    repro: |
      import torch
      x = torch.full([3], 300.0).half()
      assert not torch.linalg.cross(x, x).any()

  eigvals-backward-raises-at-low-rank:
    ops: [eigvals]
    where: grad and values in ("constant", "zeros", "ties", "singular")
    findings: [raised]
    error: the input matrix is singular
    sometimes: true
    versions: ">=2.11"
    cause: >-
      The backward solves with the eigenvectors, and for a repeated eigenvalue LAPACK may return dependent ones, even
      for a symmetric matrix.
    repro: |
      import torch
      for n in range(2, 20):
          torch.linalg.eigvals(torch.ones(n, n, requires_grad=True)).real.sum().backward()  # the trace

  pad-replicate-gradient-sums-in-16-bits:
    ops: [pad]
    dtypes: [float16, bfloat16]
    where: grad and mode == "replicate" and max(pad) > 3
    findings: [inaccurate]
    subjects: [grad_x]
    ceiling: 10
    versions: ">=2.11"
    cause: >-
      Each copy of an edge is added into the 16-bit gradient, with a rounding every time.
    repro: |
      import torch
      import torch.nn.functional as F
      x = torch.ones(1, 1, 1, dtype=torch.bfloat16, requires_grad=True)
      assert torch.autograd.grad(F.pad(x, [0, 999], "replicate").sum(), x)[0] == 1000

  fft-empty-batch:
    ops: [fft, rfft]
    where: size == 0
    findings: [raised]
    error: FFT error
    versions: ">=2.11"
    cause: >-
      A batch of no signals is handed to MKL or cuFFT, which refuse it.
    repro: |
      import torch
      assert torch.fft.fft(torch.zeros(0, 5)).shape == (0, 5)
