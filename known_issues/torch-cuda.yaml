# What torch gets wrong on CUDA. Each repro asserts the right behaviour, and so fails today.
version: 1
issues:
  logsumexp-16-bit-steps:
    ops: [logsumexp]
    dtypes: [float16, bfloat16]
    where: length(x, axis) > 1
    findings: [inaccurate]
    subjects: [out]
    ceiling: 8000
    versions: ">=2.11"
    cause: >-
      It is composed of subtract, exp, sum, log and add, with a rounding to 16 bits after each.
    repro: |
      import torch
      x = torch.tensor([-0.703125, -0.68359375], device="cuda").bfloat16()
      assert abs(x.logsumexp(0).item() - x.double().logsumexp(0).item()) < 1e-5

  logsumexp-float16-overflow:
    ops: [logsumexp]
    dtypes: [float16]
    where: length(x, axis) > 65504
    findings: [non_finite]
    subjects: [out]
    versions: ">=2.11"
    cause: >-
      The sum of exponentials is stored in float16, and overflows past 65,504.
    repro: |
      import torch
      assert torch.zeros(70000, device="cuda").half().logsumexp(0).isfinite()

  logsumexp-gradient-from-rounded-result:
    ops: [logsumexp]
    dtypes: [float16, bfloat16]
    where: grad == 2 or values in ("x8", "x300", "offset")
    findings: [inaccurate]
    subjects: [grad_x, grad2_x, grad2_out]
    ceiling: 60
    versions: ">=2.11"
    cause: >-
      The backward is exp(x - result), so the rounding of a large 16-bit result becomes a factor.
    repro: |
      import torch
      x = torch.tensor([300.0, 300.0], device="cuda").bfloat16().requires_grad_()
      assert torch.autograd.grad(x.logsumexp(0), x)[0].tolist() == [0.5, 0.5]

  cast-rounds-twice:
    ops: [cast]
    dtypes: [float64]
    where: to in ("float16", "bfloat16")
    findings: [inaccurate]
    subjects: [out]
    ceiling: 2   # ulp, as the op is exact
    versions: ">=2.11"
    cause: >-
      float64 goes to 16 bits by way of float32, so a value just past a tie rounds the wrong way.
    repro: |
      import torch
      assert torch.tensor(1 + 2**-8 + 2**-40, dtype=torch.float64, device="cuda").bfloat16() == 1.0078125

  atan2-float16-gradient-range:
    ops: [atan2]
    dtypes: [float16]
    where: grad and (values not in ("normal", "pooled") or grad == 2 or x.size > 1000 or y.size > 1000)
    findings: [inaccurate, non_finite]
    subjects: [grad_x, grad_y, grad2_x, grad2_y, grad2_out]
    ceiling: 600
    versions: ">=2.11"
    cause: >-
      The backward takes 1 / (x * x + y * y) in float16, which overflows for operands over 181 or under 0.004.
    repro: |
      import torch
      x = torch.tensor(300.0, device="cuda").half().requires_grad_()
      assert torch.autograd.grad(torch.atan2(x, x.detach()), x)[0] > 0  # 1 / 600

  float16-gradient-overflows-early:
    ops: [divide, lgamma, remainder, swiglu]
    dtypes: [float16]
    where: grad
    findings: [non_finite]
    subjects: [grad_x, grad_y, grad2_x, grad2_y, grad2_out]
    versions: ">=2.11"
    cause: >-
      The backward stores the derivative, or a factor of it, in float16, where it overflows although the gradient
      fits.
    repro: |
      import torch
      x, y = (torch.tensor(each, device="cuda").half().requires_grad_() for each in (1.0, 0.002))
      assert torch.autograd.grad(x / y, y, y.new_tensor(0.01))[0].isfinite()  # -2500

  float16-double-gradient-overflows:
    ops: [gelu, layer_norm, rms_norm]
    dtypes: [float16]
    checks: [double_gradient]
    where: values in ("x300", "dense")
    findings: [non_finite]
    subjects: [grad2_x, grad2_weight, grad2_out]
    sometimes: true
    versions: ">=2.11"
    cause: >-
      The double backward is composed of float16 ops, and squares its input on the way.
    repro: |
      import torch
      import torch.nn.functional as F
      x = torch.tensor(300.0, device="cuda").half().requires_grad_()
      (first,) = torch.autograd.grad(F.gelu(x), x, create_graph=True)
      assert torch.autograd.grad(first, x)[0] == 0

  swiglu-float16-underflow:
    ops: [swiglu]
    dtypes: [float16]
    where: values in ("x8", "x300", "ascending", "descending", "ladder", "scattered", "dense", "wide_range", "extreme", "subnormal", "dyadic")
    findings: [inaccurate]
    subjects: [out]
    ceiling: 4000
    versions: ">=2.11"
    cause: >-
      silu(x) is stored in float16, where it is subnormal below x = -12, before y scales it up again.
    repro: |
      import torch
      import torch.nn.functional as F
      x, y = (torch.tensor(each, device="cuda").half() for each in (-22.0, 30000.0))
      assert F.silu(x) * y < 0  # -0.00018

  silu-16-bit-double-gradient:
    ops: [swiglu]
    dtypes: [float16, bfloat16]
    checks: [double_gradient]
    where: values in ("x8", "dense")
    findings: [inaccurate]
    subjects: [grad2_x]
    ceiling: 4
    sometimes: true
    versions: ">=2.11"
    cause: >-
      The double backward multiplies x by 1 - sigmoid(x), with the sigmoid already rounded to 16 bits.
    repro: |
      import torch
      import torch.nn.functional as F
      x = torch.tensor(8.5, device="cuda").half().requires_grad_()
      (first,) = torch.autograd.grad(F.silu(x), x, create_graph=True)
      assert abs(torch.autograd.grad(first, x)[0] / -0.001321 - 1) < 0.05

  kl-div-float16-gradient-underflow:
    ops: [kl_div]
    dtypes: [float16]
    where: grad and reduction in ("mean", "batchmean") and not log_target
    findings: [inaccurate]
    subjects: [grad_target, grad2_target]
    ceiling: 150
    versions: ">=2.11"
    cause: >-
      xlogy's backward multiplies the mean's small upstream gradient by the target, which underflows in float16,
      before dividing by it.
    repro: |
      import torch
      import torch.nn.functional as F
      target = torch.full((4096,), 1e-4, device="cuda").half().requires_grad_()
      (gradient,) = torch.autograd.grad(F.kl_div(torch.zeros_like(target), target, reduction="batchmean"), target)
      assert abs(gradient[0] * 4096 / -8.21 - 1) < 0.02

  embedding-gradient-illegal-access:
    ops: [embedding]
    checks: [zero_size]
    where: grad and D == 0
    findings: [crashed]
    error: illegal memory access
    versions: ">=2.11"
    cause: >-
      The backward launches its kernel on a table with no columns, and indexes outside it.
    repro: |
      import torch
      import torch.nn.functional as F
      weight = torch.zeros(5, 0, device="cuda", requires_grad=True)
      F.embedding(torch.arange(15, device="cuda").reshape(3, 5) % 5, weight).sum().backward()
      torch.cuda.synchronize()

  index-add-16-bit-atomics:
    ops: [index_add]
    dtypes: [float16, bfloat16]
    where: N > 1
    findings: [inaccurate, bias, scale]
    subjects: [out]
    ceiling: 8000
    versions: ">=2.11"
    cause: >-
      Repeated indices are added by 16-bit atomics, with a rounding each.
    repro: |
      import torch
      x, source = torch.zeros(1, device="cuda").bfloat16(), torch.ones(1000, device="cuda").bfloat16()
      assert x.index_add(0, torch.zeros(1000, device="cuda").long(), source)[0] == 1000

  index-add-float16-partial-overflow:
    ops: [index_add]
    dtypes: [float16]
    where: N > 1 and values in ("ladder", "scattered")
    findings: [non_finite]
    subjects: [out]
    sometimes: true
    versions: ">=2.11"
    cause: >-
      A partial sum in float16 can overflow where the total fits.
    repro: |
      import torch
      x, source = torch.tensor([6e4], device="cuda").half(), torch.tensor([6e4, -6e4], device="cuda").half()
      assert x.index_add(0, torch.zeros(2, device="cuda").long(), source).isfinite()

  index-select-gradient-16-bit-atomics:
    ops: [index_select]
    dtypes: [float16, bfloat16]
    where: grad and N > 4 * length(x, axis)
    findings: [inaccurate]
    subjects: [grad_x]
    ceiling: 600
    versions: ">=2.11"
    cause: >-
      The backward adds repeated indices by 16-bit atomics, with a rounding each.
    repro: |
      import torch
      x = torch.ones(1, device="cuda").bfloat16().requires_grad_()
      assert torch.autograd.grad(x.index_select(0, torch.zeros(1000, device="cuda").long()).sum(), x)[0] == 1000

  scan-16-bit-accumulation:
    ops: [cumsum, cumprod]
    dtypes: [float16, bfloat16]
    where: length(x, axis) > 2
    findings: [inaccurate, bias, scale]
    ceiling: 20000
    versions: ">=2.11"
    cause: >-
      The running value is kept in the 16-bit type.
    repro: |
      import torch
      assert torch.ones(1000, 2, device="cuda").bfloat16().cumsum(0)[-1, 0] == 1000

  cumprod-16-bit-drift:
    ops: [cumprod]
    dtypes: [float16, bfloat16]
    where: values == "constant" and length(x, axis) > 4096
    findings: [inaccurate, non_finite]
    ceiling: 1e12
    sometimes: true
    versions: ">=2.11"
    cause: >-
      Equal factors round the same way at every step, so the error of the 16-bit running product compounds without
      limit.
    repro: |
      import torch
      x = torch.full((4096, 2), 1 + 2**-7, device="cuda").bfloat16()
      assert abs(x.cumprod(0)[-1, 0].item() / (1 + 2**-7) ** 4096 - 1) < 0.01

  scan-float16-partial-overflow:
    ops: [cumsum]
    dtypes: [float16]
    where: values in ("ladder", "scattered")
    findings: [non_finite]
    subjects: [out]
    sometimes: true
    versions: ">=2.11"
    cause: >-
      A partial result in float16 overflows where the running value fits.
    repro: |
      import torch
      assert torch.tensor([[6e4] * 2, [6e4] * 2, [-6e4] * 2], device="cuda").half().cumsum(0)[-1].isfinite().all()

  cumprod-16-bit-double-gradient:
    ops: [cumprod]
    dtypes: [float16, bfloat16]
    checks: [double_gradient]
    findings: [inaccurate]
    subjects: [grad2_x]
    ceiling: 100
    sometimes: true
    versions: ">=2.11"
    cause: >-
      The backward divides a 16-bit running sum by x, so its own derivative cancels between rounded terms.
    repro: |
      import torch
      x = torch.tensor([0.9, 0.3], device="cuda").bfloat16().requires_grad_()
      (first,) = torch.autograd.grad(x.cumprod(0)[-1], x, create_graph=True)
      assert torch.autograd.grad(first[1], x)[0][1] == 0  # the product is linear in each element

  conv-no-input-channels:
    ops: [conv3d]
    checks: [zero_size]
    where: C == 0
    findings: [shape]
    versions: ">=2.11"
    cause: >-
      With no input channels, the result has no output channels either. It should be the bias.
    repro: |
      import torch
      import torch.nn.functional as F
      assert F.conv3d(torch.zeros(2, 0, 3, 3, 3, device="cuda"), torch.zeros(4, 0, 1, 1, 1, device="cuda")).shape[1] == 4

  conv-no-filters:
    ops: [conv3d]
    checks: [zero_size]
    where: F == 0
    findings: [raised]
    error: expected weight to be at least
    versions: ">=2.11"
    cause: >-
      A weight with no filters is refused, although every other axis may be empty.
    repro: |
      import torch
      import torch.nn.functional as F
      F.conv3d(torch.zeros(2, 3, 3, 3, 3, device="cuda"), torch.zeros(0, 3, 1, 1, 1, device="cuda"))

  conv-16-bit-bias-added-after-rounding:
    ops: [conv3d]
    dtypes: [float16, bfloat16]
    where: size > 0
    findings: [inaccurate, bias]
    subjects: [out]
    ceiling: 1100
    versions: ">=2.11"
    cause: >-
      cuDNN's result is rounded to 16 bits before a second kernel adds the bias.
    repro: |
      import torch
      import torch.nn.functional as F
      x, weight = torch.tensor([1.0, 2.0**-9], device="cuda").bfloat16(), torch.ones(2, device="cuda").bfloat16()
      assert F.conv3d(x.view(1, 2, 1, 1, 1), weight.view(1, 2, 1, 1, 1), -weight[:1]) == 2.0**-9

  conv-float16-overflow-before-bias:
    ops: [conv3d]
    dtypes: [float16]
    where: values in ("x300", "ladder", "scattered", "dense")
    findings: [non_finite]
    subjects: [out]
    sometimes: true
    versions: ">=2.11"
    cause: >-
      cuDNN's result overflows float16 before the bias brings it back into range.
    repro: |
      import torch
      import torch.nn.functional as F
      x, weight = torch.tensor([6e4, 6e3], device="cuda").half(), torch.ones(2, device="cuda").half()
      assert F.conv3d(x.view(1, 2, 1, 1, 1), weight.view(1, 2, 1, 1, 1), -x[1:]).isfinite()

  matmul-16-bit-split-k:
    ops: [matmul]
    dtypes: [float16, bfloat16]
    where: K >= 512
    findings: [inaccurate]
    subjects: [out]
    ceiling: 300
    sometimes: true
    versions: ">=2.11"
    cause: >-
      cuBLAS adds split-K partial sums in 16 bits, as `allow_bf16_reduced_precision_reduction` and its float16 twin
      let it by default.
    repro: |
      import torch
      torch.manual_seed(0)
      x, y = torch.randn(5, 2051, device="cuda").bfloat16(), torch.randn(2051, 4, device="cuda").bfloat16()
      default = x @ y
      torch.backends.cuda.matmul.allow_bf16_reduced_precision_reduction = False
      assert torch.allclose(default, x @ y, rtol=2**-7, atol=1e-3)

  eigh-large-batch:
    ops: [eigh]
    where: x.size > 1000 * N * N
    findings: [raised]
    versions: ">=2.11"
    cause: >-
      cuSOLVER's batched solver asks for megabytes of workspace per matrix, and fails outright past 65,535 of them.
    repro: |
      import torch
      torch.linalg.eigh(torch.eye(2, device="cuda").repeat(65539, 1, 1))
