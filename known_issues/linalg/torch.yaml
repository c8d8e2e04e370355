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
      and values in ("offset", "negative_offset", "outlier", "ascending", "descending")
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
