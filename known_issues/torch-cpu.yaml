# What torch gets wrong on the CPU. Each repro asserts the right behaviour, and so fails today.
version: 1
issues:
  gelu-overflow-near-largest:
    ops: [gelu]
    dtypes: [float32, bfloat16]
    where: values in ("ladder", "scattered")
    findings: [non_finite]
    subjects: [out]
    sometimes: true
    versions: ">=2.11"
    cause: >-
      oneDNN multiplies x by 1 + erf before it halves, so results above half the largest float32 overflow.
    repro: |
      import torch
      import torch.nn.functional as F
      assert F.gelu(torch.full((33,), 3e38)).isfinite().all()

  erf-16-bit-near-zero:
    ops: [erf]
    dtypes: [float16, bfloat16]
    where: size >= 16 or values == "small"
    findings: [inaccurate]
    subjects: [out]
    ceiling: 300
    sometimes: true
    versions: ">=2.11"
    cause: >-
      The vectorised 16-bit path computes 1 - p(t) * exp(-x * x), which has an absolute error of 1e-7 and so loses
      small arguments.
    repro: |
      import torch
      assert torch.erf(torch.full((33,), 1e-10, dtype=torch.bfloat16))[0] > 0

  lgamma-early-overflow:
    ops: [lgamma]
    dtypes: [float64, float32, bfloat16]
    where: values in ("ladder", "scattered", "extreme")
    findings: [non_finite]
    subjects: [out]
    sometimes: true
    versions: ">=2.11"
    cause: >-
      The vectorised lgamma overflows in an intermediate product, for arguments whose result is within 1.2% of the
      largest float32.
    repro: |
      import torch
      assert torch.lgamma(torch.full((33,), 4.07e36)).isfinite().all()  # 3.39e38

  remainder-vector-nan:
    ops: [remainder]
    dtypes: [float64, float32, bfloat16]
    where: values in ("ladder", "scattered", "subnormal", "extreme")
    findings: [non_finite]
    subjects: [out]
    sometimes: true
    versions: ">=2.11"
    cause: >-
      The vectorised fmod gives NaN where the quotient overflows. The scalar tail does not.
    repro: |
      import torch
      assert torch.remainder(torch.full((33,), 2.0**120), torch.full((33,), 2.0**-20))[0] == 0

  softmax-16-bit-inner-axis:
    ops: [softmax]
    dtypes: [float16, bfloat16]
    where: x.ndim > 1 and axis % x.ndim != x.ndim - 1
    findings: [inaccurate]
    subjects: [out]
    ceiling: 1.6
    versions: ">=2.11"
    cause: >-
      Over any axis but the last, columns outside the vector loop store each exponential in 16 bits before dividing.
    repro: |
      import torch
      x = torch.randn(64, 3, generator=torch.Generator().manual_seed(0)).bfloat16()
      assert torch.equal(x.softmax(0), x.float().softmax(0).bfloat16())

  log-softmax-16-bit-sum:
    ops: [log_softmax]
    dtypes: [float16, bfloat16]
    where: x.ndim > 0 and axis % x.ndim == x.ndim - 1
    findings: [inaccurate, bias]
    subjects: [out]
    ceiling: 2500
    versions: ">=2.11"
    cause: >-
      Over the last axis, the sum of exponentials and its logarithm are each rounded to 16 bits.
    repro: |
      import torch
      assert torch.tensor([8.0, 0.0]).half().log_softmax(0)[0] < 0  # -0.000335

  log-softmax-float16-long-row:
    ops: [log_softmax]
    dtypes: [float16]
    where: length(x, axis) > 65504
    findings: [non_finite]
    subjects: [out]
    versions: ">=2.11"
    cause: >-
      The sum of exponentials is rounded to float16, and overflows past 65,504.
    repro: |
      import torch
      assert torch.zeros(70000).half().log_softmax(0).isfinite().all()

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
      x = torch.tensor([-0.703125, -0.68359375]).bfloat16()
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
      assert torch.zeros(70000).half().logsumexp(0).isfinite()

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
      x = torch.tensor([300.0, 300.0]).bfloat16().requires_grad_()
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
      assert torch.tensor(1 + 2**-8 + 2**-40, dtype=torch.float64).bfloat16() == 1.0078125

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
      x = torch.tensor(300.0).half().requires_grad_()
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
      x, y = (torch.tensor(each).half().requires_grad_() for each in (1.0, 0.002))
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
      x = torch.tensor(300.0).half().requires_grad_()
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
      x, y = (torch.tensor(each).half() for each in (-22.0, 30000.0))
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
      x = torch.tensor(8.5).half().requires_grad_()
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
      target = torch.full((4096,), 1e-4).half().requires_grad_()
      (gradient,) = torch.autograd.grad(F.kl_div(torch.zeros_like(target), target, reduction="batchmean"), target)
      assert abs(gradient[0] * 4096 / -8.21 - 1) < 0.02

  embedding-gradient-16-bit-accumulation:
    ops: [embedding]
    dtypes: [float16, bfloat16]
    where: grad and index.size > 4 * V
    findings: [inaccurate]
    subjects: [grad_weight]
    ceiling: 600
    versions: ">=2.11"
    cause: >-
      The backward adds each row into the 16-bit gradient, so a sum of ones stalls at 256 in bfloat16.
    repro: |
      import torch
      import torch.nn.functional as F
      weight = torch.ones(1, 1).bfloat16().requires_grad_()
      assert torch.autograd.grad(F.embedding(torch.zeros(1000).long(), weight).sum(), weight)[0] == 1000

  index-add-16-bit-accumulation:
    ops: [index_add]
    dtypes: [float16, bfloat16]
    where: x.ndim == 1 or 0 < axis % x.ndim < x.ndim - 1
    findings: [inaccurate]
    subjects: [out]
    ceiling: 2000
    versions: ">=2.11"
    cause: >-
      In a vector, or along an inner axis of three or more, each slice is added into the 16-bit result in turn.
    repro: |
      import torch
      x, source = torch.zeros(2, 1, 2).bfloat16(), torch.ones(2, 1000, 2).bfloat16()
      assert x.index_add(1, torch.zeros(1000).long(), source)[0, 0, 0] == 1000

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
      x = torch.tensor([0.9, 0.3]).bfloat16().requires_grad_()
      (first,) = torch.autograd.grad(x.cumprod(0)[-1], x, create_graph=True)
      assert torch.autograd.grad(first[1], x)[0][1] == 0  # the product is linear in each element

  layer-norm-16-bit-statistics:
    ops: [layer_norm]
    dtypes: [float16, bfloat16]
    where: grad and (N <= 2 or values in ("offset", "constant"))
    findings: [inaccurate]
    subjects: [grad_x, grad_weight]
    ceiling: 100
    versions: ">=2.11"
    cause: >-
      The mean and the reciprocal deviation are saved for the backward in 16 bits.
    repro: |
      import torch
      import torch.nn.functional as F
      x = torch.tensor([1000.0, 1000.5, 1000.5]).half().requires_grad_()
      (gradient,) = torch.autograd.grad(F.layer_norm(x, [3], torch.ones(3).half())[0], x)
      assert gradient.abs().max() < 0.01

  layer-norm-16-bit-parameter-gradients:
    ops: [layer_norm]
    dtypes: [float16, bfloat16]
    where: grad and x.size >= 32 * N
    findings: [inaccurate]
    subjects: [grad_weight, grad_bias]
    ceiling: 600
    sometimes: true
    versions: ">=2.11"
    cause: >-
      Each thread sums its rows' share of the weight and bias gradients in a 16-bit buffer.
    repro: |
      import torch
      import torch.nn.functional as F
      torch.set_num_threads(1)
      bias = torch.zeros(2).bfloat16().requires_grad_()
      out = F.layer_norm(torch.randn(1000, 2).bfloat16(), [2], torch.ones(2).bfloat16(), bias)
      assert torch.autograd.grad(out.sum(), bias)[0][0] == 1000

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
      assert F.conv3d(torch.zeros(2, 0, 3, 3, 3), torch.zeros(4, 0, 1, 1, 1)).shape[1] == 4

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
      F.conv3d(torch.zeros(2, 3, 3, 3, 3), torch.zeros(0, 3, 1, 1, 1))

  conv-bfloat16-nan-spreads:
    ops: [conv3d]
    dtypes: [bfloat16]
    checks: [special_values]
    where: '"nan" in values or "inf" in values'
    findings: [non_finite]
    sometimes: true
    versions: ">=2.11"
    cause: >-
      Where oneDNN pairs bfloat16 taps, it pads an odd window with a zero weight, which turns the next input's NaN or
      infinity into a NaN.
    repro: |
      import torch
      import torch.nn.functional as F
      x = torch.ones(1, 1, 2, 4, 141).bfloat16()
      x[..., -1, -1] = torch.nan
      assert F.conv3d(x, torch.ones(1, 1, 2, 3, 3).bfloat16()).isnan().sum() == 1

  conv-bfloat16-backward-corrupts-heap:
    ops: [conv3d]
    dtypes: [bfloat16]
    where: grad
    findings: [crashed]
    sometimes: true
    versions: ">=2.11"
    cause: >-
      On a Xeon with AVX-512 bfloat16, oneDNN's backward corrupts the heap for a wide input with one channel.
    repro: |
      import torch
      import torch.nn.functional as F
      for _ in range(50):
          x, weight = (torch.randn(each).bfloat16().requires_grad_() for each in ((1, 1, 2, 69, 133), (1, 1, 2, 3, 3)))
          F.conv3d(x, weight, torch.ones(1).bfloat16().requires_grad_()).sum().backward()
