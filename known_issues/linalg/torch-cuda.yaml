# What torch gets wrong on CUDA. Each repro asserts the right behaviour, and so fails today.
version: 1
issues:
  eigvals-overwrites-column-major-input:
    ops: [eigvals]
    where: layout == "transposed"
    findings: [modified]
    versions: ">=2.11"
    cause: >-
      An input that is column-major already is not copied, and the solver works in it.
    repro: |
      import torch
      x = torch.arange(9.0, device="cuda").reshape(3, 3).T
      before = x.clone()
      torch.linalg.eigvals(x)
      assert torch.equal(x, before)

  eigvals-large-batch:
    ops: [eigvals]
    where: x.size > 10000 * N * N
    findings: [timeout]
    sometimes: true
    versions: ">=2.11"
    cause: >-
      The matrices are solved one at a time, so 65,539 of size 2 take over 20 seconds.

  lu-after-a-zero-pivot:
    ops: [lu]
    where: values in ("zeros", "ties", "signed_zeros", "pairs")
    findings: [inaccurate]
    subjects: [packed, pivots, grad_x]
    ceiling: 1e15
    sometimes: true
    versions: ">=2.11"
    cause: >-
      After a column of zeros, cuSOLVER no longer divides the later columns by their pivots, so P L U is not the input.
    repro: |
      import torch
      x = torch.tensor([[0.0, 0, 0, 0, 1], [0, 1, 0, 0, 1], [0, 4, 1, 1, 1]], device="cuda")
      p, lower, upper = torch.lu_unpack(*torch.linalg.lu_factor_ex(x)[:2])
      assert torch.allclose(p @ lower @ upper, x)

  det-drops-nan:
    ops: [det]
    where: values.startswith("nan_")
    findings: [non_finite]
    subjects: [out]
    versions: ">=2.11"
    cause: >-
      The GPU's LU factorisation of a single real matrix leaves no NaN on the diagonal, so the determinant is finite.
    repro: |
      import torch
      assert torch.linalg.det(torch.full((1, 1), torch.nan, device="cuda")).isnan()

  det-subnormal-pivot:
    ops: [det]
    where: values in ("subnormal", "ladder", "scattered") or (values == "constant" and dtype == "complex64" and N > 5)
    findings: [non_finite]
    sometimes: true
    versions: ">=2.11"
    cause: >-
      Elimination multiplies by a pivot's reciprocal, which overflows if the pivot is subnormal.
    repro: |
      import torch
      x = torch.full((67, 67), 1e-310, dtype=torch.float64, device="cuda").tril()
      assert torch.linalg.det(x + x.T) == 0

  svd-float32-jacobi-gradient:
    ops: [svd]
    dtypes: [float32]
    where: grad and min(x.shape[-2:]) > 32
    findings: [inaccurate]
    subjects: [grad_x]
    ceiling: 4
    sometimes: true
    versions: ">=2.11"
    cause: >-
      The default driver is cuSOLVER's Jacobi method, whose factors are less accurate than LAPACK's. The gradient
      comes out larger by about 2e-4 of itself.
    repro: |
      import torch
      torch.manual_seed(0)
      u, _, vh = torch.linalg.svd(torch.randn(64, 128, device="cuda"), full_matrices=False)
      assert max((each.double().norm(dim=1) - 1).abs().max() for each in (u, vh)) < 2e-6

  fft-real-signals-leak-into-neighbours:
    ops: [fft, rfft]
    dtypes: [float64, float32]
    where: >-
      (n or length(x, axis)) > 127 and ("nan" in values or "inf" in values
      or values in ("ascending", "descending", "outlier", "ladder", "pairs"))
    findings: [non_finite, inaccurate]
    subjects: [out]
    ceiling: 8
    versions: ">=2.11"
    cause: >-
      At a length with a prime factor above 127, cuFFT transforms real signals in pairs. NaN, infinity or a large
      signal's rounding then reaches the next signal of the batch.
    repro: |
      import torch
      x = torch.ones(3, 139, device="cuda")
      x[0, 0] = torch.nan
      assert torch.fft.rfft(x)[1].isfinite().all()
