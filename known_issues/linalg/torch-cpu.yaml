# What torch gets wrong on the CPU. Each repro asserts the right behaviour, and so fails today.
version: 1
issues:
  trace-no-16-bit-kernels:
    ops: [trace]
    dtypes: [float16, bfloat16]
    where: x.ndim == 2 and offset == 0
    findings: [unsupported]
    versions: ">=2.11,<2.13"
    cause: >-
      torch.trace has no CPU kernel for float16 or bfloat16.

  fft-float64-prime-factors:
    ops: [fft, rfft]
    dtypes: [float64, complex128]
    where: any((n or length(x, axis)) % prime == 0 for prime in (17, 19, 23, 29, 31, 37, 41, 43, 47))
    findings: [inaccurate]
    subjects: [out]
    ceiling: 5
    sometimes: true
    versions: ">=2.11"
    cause: >-
      Where the length has a prime factor from 17 to 47, MKL's error is 20 to 50 times that at a power of two.
    repro: |
      import numpy as np
      import torch
      x = np.random.default_rng(0).standard_normal(129) + 0j
      exact = np.fft.fft(x.astype(np.clongdouble))
      assert abs(torch.fft.fft(torch.tensor(x)).numpy() - exact).max() < 2e-15 * abs(exact).max()

  qr-complex-low-rank-nan:
    ops: [qr]
    dtypes: [complex64]
    where: values == "constant" and min(x.shape[-2:]) > 5
    findings: [non_finite, inaccurate]
    subjects: [q, r]
    ceiling: 2
    sometimes: true
    versions: ">=2.11"
    cause: >-
      At rank 1, each reflection leaves only the rounding of the last. After about six that is subnormal, and MKL
      gives NaN.
    repro: |
      import torch
      assert torch.linalg.qr(torch.full((8, 8), 1 + 1j))[0].isfinite().all()

  eigvals-graded-matrix:
    ops: [eigvals]
    where: values in ("ladder", "scattered")
    findings: [raised]
    error: failed to converge
    sometimes: true
    versions: ">=2.11"
    cause: >-
      MKL's QR iteration does not converge where the rows span hundreds of orders of magnitude.
    repro: |
      import torch
      half = torch.logspace(-300, 0, 512, dtype=torch.float64)
      torch.linalg.eigvals(torch.cat([half, -half.flip(0)]).reshape(32, 32))
