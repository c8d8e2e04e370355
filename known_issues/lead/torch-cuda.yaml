issues:
  dirichlet-float16-clamped:
    ops: [dirichlet]
    dtypes: [float16]
    where: K > 100
    findings: [distribution, inaccurate]
    ceiling: 30
    versions: ">=2.11"
    cause: Each part is raised to at least the smallest normal float16, 6e-5, which many parts of a long row are under.
    repro: |
      import torch
      parts = torch.distributions.Dirichlet(torch.ones(4099, dtype=torch.float16, device="cuda")).sample()
      assert parts.min() < 3e-5

  randperm-no-bfloat16:
    ops: [randperm]
    dtypes: [bfloat16]
    findings: [unsupported]
    versions: ">=2.11"
    cause: No bfloat16 kernel is registered for CUDA.
