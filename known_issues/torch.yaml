# What torch gets wrong on every device. Each repro asserts the right behaviour, and so fails today.
version: 1
issues:
  adamw-float16-second-moment:
    ops: [adamw, adamw_amsgrad]
    kernels: [torch]
    dtypes: [float16]
    data: >-
      ~(new_exp_avg_sq > 1e-3) | (abs(gradient) > 255) | (new_exp_avg_sq > 6e4)
    findings: [inaccurate, non_finite]
    subjects: [new_param]
    ceiling: 1e4
    versions: ">=2.11"
    cause: >-
      Unless fused, the step divides by the stored second moment's root plus eps. In float16 the default eps is zero,
      and the moment underflows or overflows.
    repro: |
      import torch
      param = torch.ones(1).half().requires_grad_()
      param.grad = torch.zeros(1).half()
      torch.optim.AdamW([param]).step()
      assert param.isfinite()

  adaptive-avg-pool-empty-output-backward:
    ops: [adaptive_avg_pool2d, adaptive_avg_pool3d]
    checks: [zero_size]
    where: grad and 0 in np.ravel(output_size)
    findings: [raised]
    error: Expected grad_output to have non-zero size
    versions: ">=2.11"
    cause: >-
      The forward takes an output size of 0, and the backward refuses it.
    repro: |
      import torch
      torch.nn.functional.adaptive_avg_pool2d(torch.ones(1, 1, 2, 2, requires_grad=True), (0, 2)).sum().backward()

  adaptive-avg-pool3d-16-bit-gradient-sum:
    ops: [adaptive_avg_pool3d]
    dtypes: [float16, bfloat16]
    where: grad and size > 0
    data: out.size > 4 * x.size
    findings: [inaccurate]
    subjects: [grad_x]
    ceiling: 10
    versions: ">=2.11"
    sometimes: true
    cause: >-
      Where many bins share an element, the backward adds their shares one at a time in the storage type.
    repro: |
      import torch
      x = torch.ones(1, 1, 1, 1, 1, dtype=torch.bfloat16, requires_grad=True)
      torch.nn.functional.adaptive_avg_pool3d(x, 8).sum().backward()
      assert x.grad == 512

  adaptive-log-softmax-empty-batch-gradients:
    ops: [adaptive_log_softmax_with_loss]
    where: grad and N == 0
    findings: [no_gradient]
    subjects: [grad_tail_weights]
    versions: ">=2.11"
    cause: >-
      A cluster that no label falls in is never evaluated, so its weights get no gradient in place of zeros.
    repro: |
      import torch
      module = torch.nn.AdaptiveLogSoftmaxWithLoss(4, 3, [1])
      module(torch.zeros(0, 4), torch.zeros(0).long()).loss.backward()
      assert module.tail[0][0].weight.grad is not None

  addmv-16-bit-scalars:
    ops: [addmv]
    dtypes: [float16, bfloat16]
    where: alpha != 1 or beta not in (0, 1)
    findings: [inaccurate, bias]
    subjects: [out]
    ceiling: 2
    accuracy: native
    versions: ">=2.11"
    cause: >-
      alpha and beta are converted to the storage type for the call to gemv, which addmm does not do.
    repro: |
      import torch
      one = torch.ones(1, dtype=torch.bfloat16)
      assert torch.addmv(-one, one[None], one, alpha=1.003) > 0

  addmv-no-rows-shape:
    ops: [addmv]
    where: M * K == 0 and input.size == 1
    findings: [shape]
    versions: ">=2.11"
    cause: >-
      With an empty matrix the result is beta times the input, which is not first broadcast to the matrix's rows.
    repro: |
      import torch
      assert torch.addmv(torch.ones(1), torch.ones(0, 5), torch.ones(5)).shape == (0,)

  amsgrad-fused-maximum-drops-nan:
    ops: [adamw_amsgrad]
    kernels: [fused]
    data: has_nan or has_inf
    findings: [non_finite]
    subjects: [new_max_exp_avg_sq, new_param]
    versions: ">=2.11"
    sometimes: true
    cause: >-
      The scalar loop takes the running maximum with std::max, which keeps the old value beside a NaN.
    repro: |
      import torch
      param = torch.ones(1, requires_grad=True)
      param.grad = torch.full((1,), torch.nan)
      optimizer = torch.optim.AdamW([param], amsgrad=True, fused=True)
      optimizer.step()
      assert optimizer.state[param]["max_exp_avg_sq"].isnan()

  area-backward-refuses-empty-results:
    ops: [upsample]
    where: grad and mode == "area" and scale_factor == 0.75 and 1 in x.shape[2:]
    findings: [raised]
    error: Expected grad_output to have non-zero size
    versions: ">=2.11"
    cause: >-
      The forward of adaptive pooling gives an empty result, whose gradient its backward refuses.
    repro: |
      import torch
      x = torch.ones(1, 1, 4, 1, requires_grad=True)
      torch.nn.functional.interpolate(x, scale_factor=0.75, mode="area").sum().backward()

  asinh-acosh-float16-square-overflows:
    ops: [acosh, asinh]
    dtypes: [float16]
    where: grad
    data: abs(x) > 255
    findings: [inaccurate]
    subjects: [grad_x, grad2_x, grad2_out]
    ceiling: 500
    versions: ">=2.11"
    cause: >-
      The backward squares x in float16, so the gradient is 0 past 256.
    repro: |
      import torch
      x = torch.tensor(300.0, dtype=torch.float16, requires_grad=True)
      (slope,) = torch.autograd.grad(x.asinh(), x)
      assert slope > 0  # 1 / 300

  atan2-float16-gradient-range:
    ops: [atan2]
    dtypes: [float16]
    where: grad
    data: (np.hypot(x, y) > (8 if grad == 2 else 100)) | (np.hypot(x, y) < (0.2 if grad == 2 else 0.02))
    findings: [inaccurate, non_finite, bias, scale]
    subjects: [grad_x, grad_y, grad2_x, grad2_y, grad2_out]
    ceiling: 600
    versions: ">=2.11"
    cause: >-
      The backward takes 1 / (x * x + y * y) in float16, which overflows for operands over 181 or under 0.004. The
      double backward squares that.
    repro: |
      import torch
      x = torch.tensor(300.0).half().requires_grad_()
      assert torch.autograd.grad(torch.atan2(x, x.detach()), x)[0] > 0  # 1 / 600

  inverse-functions-16-bit-gradient-near-one:
    ops: [acos, acosh, asin, atanh]
    dtypes: [float16, bfloat16]
    where: grad
    data: abs(abs(x) - 1) < 0.25
    findings: [inaccurate]
    subjects: [grad_x, grad2_x, grad2_out]
    ceiling: 6
    versions: ">=2.11"
    sometimes: true
    cause: >-
      The backward rounds x * x to 16 bits before it takes its distance from 1.
    repro: |
      import torch
      x = torch.tensor(1 - 2**-6, dtype=torch.float16, requires_grad=True)
      (slope,) = torch.autograd.grad(x.atanh(), x)
      assert abs(slope - 32.252) < 0.1

  float16-second-derivative-overflows-beside-a-pole:
    ops: [acos, acosh, asin, atanh, erfinv, log, log10, log1p, log2, sqrt]
    dtypes: [float16]
    where: grad == 2
    data: (abs(x) < 0.05) | (abs(abs(x) - 1) < 0.05)
    findings: [non_finite]
    subjects: [grad2_x]
    versions: ">=2.11"
    sometimes: true
    cause: >-
      The double backward divides twice by the distance from the pole in float16, which overflows before a small weight
      scales it down.
    repro: |
      import torch
      x = torch.tensor(0.999).half().requires_grad_()
      (first,) = torch.autograd.grad(x.atanh(), x, create_graph=True)
      assert torch.autograd.grad(first, x, x.new_tensor(0.01))[0].isfinite()  # 5,200

  attention-backward-at-huge-logits:
    ops: [attention]
    dtypes: [float32, float16, bfloat16]
    where: grad
    data: D * abs(query).max(initial=0) * abs(key).max(initial=0) > 2**24
    findings: [inaccurate, non_finite]
    subjects: [grad_query, grad_key, grad_value]
    ceiling: 1e300   # any number
    versions: ">=2.11"
    sometimes: true
    cause: >-
      The fused backward works the logits out again, in another order of summation, and subtracts the saved log-sum-exp.
      Past 2**24 the two differ by whole numbers, which exp magnifies.
    repro: |
      import torch
      torch.manual_seed(0)
      query, key, value = ((torch.randn(1, 2, 33, 577) + 1000).requires_grad_() for _ in range(3))
      torch.nn.functional.scaled_dot_product_attention(query, key, value, scale=0.3).sum().backward()
      assert value.grad.abs().max() <= 34

  float16-second-derivative-underflows-for-large-inputs:
    ops: [batch_norm, gaussian_nll_loss, layer_norm, rms_norm]
    dtypes: [float16]
    where: grad == 2
    data: largest > 100
    findings: [inaccurate]
    subjects: [grad2_x, grad2_target, grad2_var]
    ceiling: 600
    versions: ">=2.11"
    sometimes: true
    cause: >-
      The double backward holds a power of the reciprocal deviation or variance in float16. A cube is subnormal from a
      deviation of 25 on.
    repro: |
      import torch
      x = torch.tensor([[-400.0], [100], [500], [200]]).half().requires_grad_()
      out = torch.nn.functional.batch_norm(x, None, None, torch.tensor([500.0]).half(), training=True)
      (first,) = torch.autograd.grad(out[0], x, create_graph=True)
      assert torch.autograd.grad(first[1], x)[0][1] > 0.001  # 0.00138

  batch-norm-no-channels:
    ops: [batch_norm, instance_norm]
    where: x.size == 0 and N * C == 0 and not {"weight", "bias"} <= set(omitted)
    findings: [raised]
    error: "select(): index 0 out of range"
    versions: ">=2.11"
    cause: >-
      To keep an empty result in the graph, batch_norm multiplies it by weight[0]. instance_norm folds the batch into
      the channels, so it fails for an empty batch too.
    repro: |
      import torch
      torch.nn.InstanceNorm1d(2, affine=True)(torch.zeros(0, 2, 3))

  binary-cross-entropy-float16-gradient-overflow:
    ops: [binary_cross_entropy]
    dtypes: [float16]
    where: grad
    data: np.fmin(x, 1 - x) < 0.02
    findings: [non_finite]
    subjects: [grad_x, grad2_x]
    versions: ">=2.11"
    sometimes: true
    cause: >-
      The derivative at a probability near 0 or 1 is stored in float16, and overflows before the mean divides it.
    repro: |
      import torch
      import torch.nn.functional as F
      x = torch.full((1000,), 1e-5).half().requires_grad_()
      F.binary_cross_entropy(x, torch.ones_like(x)).backward()
      assert x.grad.isfinite().all()

  binary-cross-entropy-target-gradient-unclamped:
    ops: [binary_cross_entropy]
    where: grad
    data: (x == 0) | (x == 1)
    findings: [non_finite]
    subjects: [grad_target]
    versions: ">=2.11"
    cause: >-
      The target's gradient is -logit(x), without the forward's clamp at -100. It is infinite at a probability of 0
      or 1, to which 16 bits often round.
    repro: |
      import torch
      import torch.nn.functional as F
      target = torch.tensor([0.5], requires_grad=True)
      F.binary_cross_entropy(torch.zeros(1), target).backward()
      assert target.grad == 100

  binary-cross-entropy-target-gradient-cancels:
    ops: [binary_cross_entropy]
    dtypes: [float16, bfloat16]
    where: grad
    data: abs(x - 0.5) < 0.1
    findings: [inaccurate]
    subjects: [grad_target]
    ceiling: 600
    versions: ">=2.11"
    sometimes: true
    cause: >-
      The target's gradient is the logarithm of x / (1 - x), and near 1/2 the rounding of those steps is most of it.
    repro: |
      import torch
      import torch.nn.functional as F
      x, target = torch.tensor(0.498046875).bfloat16(), torch.ones((), dtype=torch.bfloat16, requires_grad=True)
      F.binary_cross_entropy(x, target).backward()
      assert abs(target.grad / 0.0078125 - 1) < 0.02

  binary-cross-entropy-second-derivative-cancels:
    ops: [binary_cross_entropy]
    dtypes: [float32, float16, bfloat16]
    where: grad == 2
    data: (target > 0.9) & (x > (0.95 if dtype == "float32" else 0.6))
    findings: [inaccurate]
    subjects: [grad2_x]
    ceiling: 1e300
    versions: ">=2.11"
    sometimes: true
    cause: >-
      The double backward takes x * x - 2 * x * target + target, which cancels where both are near 1.
    repro: |
      import torch
      x = torch.tensor(0.97).bfloat16().requires_grad_()
      (first,) = torch.autograd.grad(torch.nn.functional.binary_cross_entropy(x, torch.ones_like(x)), x, create_graph=True)
      assert abs(torch.autograd.grad(first, x)[0] - 1.066) < 0.1

  binary-cross-entropy-float16-gradient-underflow:
    ops: [binary_cross_entropy]
    dtypes: [float16]
    where: grad
    data: (abs(x - target) < 0.01) | (x * (1 - x) < 0.03)   # or the upstream gradient is the small factor
    findings: [inaccurate]
    subjects: [grad_x]
    ceiling: 600
    versions: ">=2.11"
    sometimes: true
    cause: >-
      The upstream gradient times x - target is a float16 subnormal, which is then divided by x * (1 - x).
    repro: |
      import torch
      x, target = torch.tensor(1e-3).half().requires_grad_(), torch.tensor(1.01e-3).half()
      loss = torch.nn.functional.binary_cross_entropy(x, target)
      assert abs(torch.autograd.grad(loss, x, torch.tensor(0.004).half())[0] / -3.817e-5 - 1) < 0.1

  binary-cross-entropy-with-logits-pos-weight-gradients-cancel:
    ops: [binary_cross_entropy_with_logits]
    dtypes: [float16, bfloat16]
    where: grad and "pos_weight" not in omitted
    findings: [inaccurate]
    subjects: [grad_x, grad_target]
    ceiling: 30
    versions: ">=2.11"
    sometimes: true
    cause: >-
      With pos_weight, each gradient is a difference of terms that are rounded to 16 bits: the target's of two
      log_sigmoids.
    repro: |
      import torch
      import torch.nn.functional as F
      x, target = torch.tensor(2.0**-10).bfloat16(), torch.ones((), dtype=torch.bfloat16, requires_grad=True)
      F.binary_cross_entropy_with_logits(x, target, pos_weight=torch.ones(()).bfloat16()).backward()
      assert target.grad == -(2.0**-10)

  binary-cross-entropy-with-logits-confident-gradient-is-lost:
    ops: [binary_cross_entropy_with_logits]
    dtypes: [float16, bfloat16]
    where: grad and "pos_weight" not in omitted
    data: (x > 2) | (pos_weight < 0.25)
    findings: [inaccurate]
    subjects: [grad_x]
    ceiling: 1e5
    versions: ">=2.11"
    sometimes: true
    cause: >-
      With t = pos_weight * target, the gradient is (t + 1 - target) * sigmoid(x) - t, in 16-bit steps. For a confident
      positive or a small t, little but the rounding of t + 1 is left of it.
    repro: |
      import torch
      import torch.nn.functional as F
      x, target, pos_weight = torch.tensor([[40.0], [1.0], [7.09375]]).bfloat16()
      loss = F.binary_cross_entropy_with_logits(x.requires_grad_(), target, pos_weight=pos_weight)
      assert torch.autograd.grad(loss, x)[0].abs() < 1e-3

  binary-cross-entropy-with-logits-16-bit-cancellation:
    ops: [binary_cross_entropy_with_logits]
    dtypes: [float16, bfloat16]
    where: reduction == "none" or x.size <= 4
    findings: [inaccurate]
    subjects: [out]
    ceiling: 1000
    versions: ">=2.11"
    cause: >-
      The loss is (1 - target) * x less log_sigmoid(x), each rounded to 16 bits, so that of a confident negative is
      lost.
    repro: |
      import torch
      import torch.nn.functional as F
      assert F.binary_cross_entropy_with_logits(torch.tensor([-6.0]).half(), torch.zeros(1).half()) < 0.003

  binary-cross-entropy-with-logits-float16-gradient-overflows:
    ops: [binary_cross_entropy_with_logits]
    dtypes: [float16]
    where: grad
    data: largest > 100
    findings: [non_finite]
    subjects: [grad_target, grad2_x, grad2_target, grad2_out]
    versions: ">=2.11"
    sometimes: true
    cause: >-
      The target's gradient is the logit times both weights and the upstream gradient. It is stored in float16 before
      the mean divides it.
    repro: |
      import torch
      import torch.nn.functional as F
      x, target = torch.full((64,), 2e4).half(), torch.ones(64).half().requires_grad_()
      loss = F.binary_cross_entropy_with_logits(x, target, torch.full_like(x, 8))
      assert torch.autograd.grad(loss, target)[0].isfinite().all()  # -2,500

  binary-cross-entropy-with-logits-far-negative-cancels:
    ops: [binary_cross_entropy_with_logits]
    dtypes: [float16, bfloat16]
    where: reduction == "none" or x.size <= 4
    data: x < -32
    findings: [inaccurate]
    subjects: [out]
    ceiling: 6500
    sometimes: true
    versions: ">=2.11"
    cause: >-
      The loss is (1 - target) * x less log_sigmoid(x), each rounded to 16 bits. Far below 0 it is off by an ulp of x,
      however small it is itself.
    repro: |
      import torch
      import torch.nn.functional as F
      x, target = torch.tensor([[-247.0], [0.001]]).bfloat16()
      assert abs(F.binary_cross_entropy_with_logits(x, target) - 0.247) < 0.01

  binary-float16-derivative-overflows:
    ops: [fmod, gammainc, gammaincc, hypot, xlogy]
    dtypes: [float16]
    where: grad
    data: (np.fmax(abs(x), abs(y)) > 100) | (np.fmin(abs(x), abs(y)) < 0.05) | (abs(x) > 4000 * y * y)
    findings: [non_finite]
    subjects: [grad_x, grad_y, grad2_x, grad2_y, grad2_out]
    versions: ">=2.11"
    sometimes: true
    cause: >-
      The backward stores a step in float16, where it overflows although the gradient fits. hypot and xlogy multiply the
      upstream gradient by an operand before they divide, and the others store the derivative itself. xlogy's second
      derivative has x / y ** 2 as a step.
    repro: |
      import torch
      x = torch.tensor(40000.0).half().requires_grad_()
      assert torch.autograd.grad(torch.hypot(x, x.detach()), x, x.new_tensor(2.0))[0].isfinite()  # 1.41

  bincount-empty-dtype:
    ops: [bincount]
    where: N == 0 and not omitted
    findings: [dtype]
    versions: ">=2.11"
    cause: >-
      For an empty input it returns int64 zeros at once, before it looks at the weights' type.
    repro: |
      import torch
      assert torch.bincount(torch.zeros(0, dtype=torch.int64), torch.zeros(0), 2).dtype == torch.float32

  cast-rounds-twice:
    ops: [cast]
    dtypes: [float64]
    where: to.startswith(("float16", "bfloat16", "float8"))
    findings: [inaccurate, non_finite]
    subjects: [out]
    ceiling: 2   # ulp, as the op is exact
    versions: ">=2.11"
    cause: >-
      float64 goes to 16 or 8 bits by way of float32, so a value just beside a tie rounds the wrong way, to infinity too.
    repro: |
      import torch
      assert torch.tensor(1 + 2**-8 + 2**-40, dtype=torch.float64).bfloat16() == 1.0078125

  cdist-cancels-past-25-points:
    ops: [cdist]
    where: p == 2 and max(M, N) > 25 and compute_mode.startswith("use_mm")
    data: out < largest / 2
    findings: [inaccurate]
    subjects: [out]
    ceiling: 30000
    versions: ">=2.11"
    cause: >-
      By default, more than 25 points go through |x|^2 - 2 x.y + |y|^2, which cancels for close points far from 0.
    repro: |
      import torch
      assert torch.cdist(torch.full([26, 1], 10000.0), torch.full([1, 1], 10001.0))[0] == 1

  cdist-nearly-equal-points:
    ops: [cdist]
    where: p == 2 and max(M, N) > 25 and compute_mode.startswith("use_mm")
    data: out < largest / 1000
    findings: [inaccurate]
    subjects: [out]
    ceiling: 1e300
    versions: ">=2.11"
    sometimes: true
    cause: >-
      More than 25 points go through |x|^2 - 2 x.y + |y|^2, whose error grows as two of them come closer.
    repro: |
      import torch
      x, y = torch.full([26, 1], 10000.0), torch.full([1, 1], 10001.0)
      assert torch.cdist(x, y)[0] == 1

  cdist-gradient-cancels-past-25-points:
    ops: [cdist]
    dtypes: [float64, float32]
    where: grad and p == 2 and max(M, N) > 25 and compute_mode.startswith("use_mm")
    data: (out < largest / 8).any()
    findings: [inaccurate]
    subjects: [grad_x, grad_y]
    ceiling: 1e300
    versions: ">=2.11"
    sometimes: true
    cause: >-
      The backward divides by the distance that the forward took from |x|^2 - 2 x.y + |y|^2.
    repro: |
      import torch
      x = torch.full((26, 1), 100.0, requires_grad=True)
      torch.cdist(x, torch.tensor([[100.1]])).sum().backward()
      assert torch.allclose(x.grad, -torch.ones(26, 1), 1e-3)

  cdist-maximum-drops-nan:
    ops: [cdist]
    where: p == inf
    data: has_nan or has_inf
    findings: [non_finite]
    subjects: [out]
    versions: ">=2.11"
    cause: >-
      The running maximum takes a coordinate's difference only if that compares greater, which NaN never does.
    repro: |
      import torch
      assert torch.cdist(torch.tensor([[1.0, torch.nan, 2.0]]), torch.zeros(1, 3), torch.inf).isnan()

  cdist-maximum-gradient-counts-each-tie:
    ops: [cdist]
    where: grad and p == inf
    data: ((abs(x[..., None, :] - y[..., None, :, :]) >= out[..., None] * (1 - 2**-22)).sum(-1) > 1).any()
    findings: [inaccurate]
    subjects: [grad_x, grad_y]
    ceiling: 1e300
    versions: ">=2.11"
    sometimes: true
    cause: >-
      Each coordinate that ties for the largest difference gets the whole gradient, so their shares add up to more than
      one.
    repro: |
      import torch
      x = torch.ones(1, 2, requires_grad=True)
      assert torch.autograd.grad(torch.cdist(x, torch.zeros(1, 2), torch.inf), x)[0].sum() == 1

  celu-gradient-float32-alpha:
    ops: [celu]
    dtypes: [float64]
    where: grad and alpha == 0.3
    findings: [inaccurate]
    subjects: [grad_x, grad2_x, grad2_out]
    ceiling: 60
    versions: ">=2.11"
    cause: >-
      The backward rounds alpha to float32 before it takes its reciprocal.
    repro: |
      import math
      import torch
      import torch.nn.functional as F
      x = torch.tensor(-1.0, dtype=torch.float64, requires_grad=True)
      (slope,) = torch.autograd.grad(F.celu(x, 0.3), x)
      assert abs(slope / math.exp(-1 / 0.3) - 1) < 1e-12

  channel-norms-shift-cancels:
    ops: [batch_norm, group_norm, instance_norm]
    where: x.size
    data: terms <= 2
    findings: [inaccurate]
    subjects: [out, grad_weight]
    ceiling: 1e150
    versions: ">=2.11"
    sometimes: true
    cause: >-
      The mean is folded into a shift, as x * scale + (bias - mean * scale), and the weight's gradient likewise. Where a
      group's one or two elements are equal, the scale is 1 / sqrt(eps) and those terms cancel.
    repro: |
      import torch
      out = torch.nn.functional.group_norm(torch.tensor([[3.3e10], [7.7e15]]), 1, torch.tensor([1.3]), torch.tensor([0.5]))
      assert (out == 0.5).all()

  norms-gradient-shift-cancels:
    ops: [layer_norm, group_norm]
    where: grad and x.size
    data: terms <= 2 and largest > 100
    findings: [inaccurate]
    subjects: [grad_x]
    ceiling: 1e5
    versions: ">=2.11"
    sometimes: true
    cause: >-
      The input's gradient is a * upstream + b * x + c, with the mean folded into b and c. Where a row's one or two
      elements are equal, b holds the cube of 1 / sqrt(eps) and the last two terms cancel.
    repro: &shift-cancels |
      import torch
      torch.manual_seed(0)
      x = (1000 + torch.randn(128, 1)).requires_grad_()
      out = torch.nn.functional.layer_norm(x, [1], torch.tensor([1.3]))
      assert torch.autograd.grad(out, x, torch.randn(128, 1))[0].abs().max() < 0.01

  residual-norm-gradient-shift-cancels:
    ops: [fused_bias_dropout_residual_layer_norm]
    where: grad and x.size and N <= 2
    data: largest > 100
    findings: [inaccurate]
    subjects: [grad_x, grad_residual, grad_bias]
    ceiling: 100
    versions: ">=2.11"
    sometimes: true
    cause: >-
      The binding calls layer_norm, whose gradient has two terms that cancel where a row's one or two elements are equal.
    repro: *shift-cancels

  channel-shuffle-no-channels-backward:
    ops: [channel_shuffle]
    checks: [zero_size]
    where: grad and C == 0
    findings: [raised]
    error: Number of groups to divide channels in must be positive
    versions: ">=2.11"
    cause: >-
      The backward is a shuffle in channels / groups groups, which is 0.
    repro: |
      import torch
      torch.nn.functional.channel_shuffle(torch.zeros(1, 0, 2, 2, requires_grad=True), 2).sum().backward()

  cholesky-complex-gradient-not-hermitian:
    ops: [cholesky]
    dtypes: [complex64]
    where: grad
    findings: [inaccurate]
    subjects: [grad_x, grad2_x, grad2_out]
    ceiling: 1e300
    versions: ">=2.11"
    cause: >-
      The backward keeps the imaginary diagonal of L^H times the upstream gradient, which adds a skew-Hermitian term.
      Only the Hermitian part of the gradient is right.
    repro: |
      import torch
      x = torch.ones(1, 1, dtype=torch.complex64, requires_grad=True)
      assert torch.autograd.grad(torch.linalg.cholesky(x).imag.sum(), x)[0] == 0  # the factor is always real

  clip-bound-broadcast-backward-raises:
    ops: [clip_by_tensors]
    where: grad and min.shape != max.shape
    findings: [raised]
    error: doesn't match the broadcast shape
    versions: ">=2.11"
    cause: >-
      The backward combines its masks in place, so it fails where one bound has more elements than x and the other.
    repro: |
      import torch
      low, high = torch.zeros(3, requires_grad=True), torch.ones(2, 3, requires_grad=True)
      torch.rand(3).clamp(low, high).sum().backward()

  clip-gradient-at-equal-bounds:
    ops: [clip, clip_by_tensors]
    where: grad
    data: min is not None and max is not None and (min == max) & (x <= max)
    findings: [inaccurate]
    ceiling: 1e300
    versions: ">=2.11"
    cause: >-
      Where the bounds are equal, the masks of the backward do not add up to one: an x at the bounds keeps its gradient
      although the result is constant, and below them neither bound gets one.
    repro: |
      import torch
      bound = torch.ones(1, requires_grad=True)
      torch.zeros(1).clamp(bound, bound).backward()
      assert bound.grad == 1

  copysign-16-bit-second-derivative:
    ops: [copysign]
    dtypes: [float16, bfloat16]
    where: grad == 2
    data: abs(x) < 0.01
    findings: [inaccurate, non_finite]
    subjects: [grad2_x]
    ceiling: 8
    versions: ">=2.11"
    sometimes: true
    cause: >-
      The backward multiplies by result / x. Its own derivative is then two terms of size 1 / x, which in 16 bits do not
      cancel to 0, and may overflow.
    repro: |
      import torch
      x = torch.logspace(-4, -2, 100).half().requires_grad_()
      (slope,) = torch.autograd.grad(x.copysign(-1), x, torch.full_like(x, 0.7), create_graph=True)
      assert not torch.autograd.grad(slope, x, torch.full_like(x, 0.9))[0].any()

  complex-no-bfloat16:
    ops: [complex]
    dtypes: [bfloat16]
    findings: [unsupported]
    error: Expected both inputs to be Half, Float or Double
    versions: ">=2.11"
    cause: >-
      There is no complex type with bfloat16 parts.
    repro: |
      import torch
      torch.complex(torch.ones(1).bfloat16(), torch.ones(1).bfloat16())

  conv-no-channels-shape:
    ops: [conv1d, conv2d, conv3d]
    checks: [zero_size]
    where: C == 0
    findings: [shape]
    versions: ">=2.11"
    cause: >-
      An input with no channels takes the shortcut for empty tensors, where calc_output_size sets the output's channels
      to 0 too. The result should be the bias.
    repro: |
      import torch
      assert torch.nn.functional.conv1d(torch.zeros(2, 0, 4), torch.zeros(3, 0, 1)).shape == (2, 3, 4)

  conv-refuses-empty-weight:
    ops: [conv1d, conv2d, conv2d_transpose, conv3d_transpose, conv3d]
    checks: [zero_size]
    where: weight.shape[0] == 0
    findings: [raised]
    error: expected weight to be at least
    versions: ">=2.11"
    cause: >-
      A weight whose first axis is empty is refused.
    repro: |
      import torch
      torch.nn.functional.conv1d(torch.zeros(2, 3, 4), torch.zeros(0, 3, 1))

  conv-transpose-refuses-no-filters:
    ops: [conv2d_transpose, conv3d_transpose]
    checks: [zero_size]
    where: F == 0 and C > 0
    findings: [raised]
    versions: ">=2.11"
    cause: >-
      A weight with no filters reaches the backend, and each backend refuses it in its own words.
    repro: |
      import torch
      torch.nn.functional.conv_transpose2d(torch.zeros(2, 3, 4, 4), torch.zeros(3, 0, 1, 1))

  cross-entropy-float16-smoothing-overflows:
    ops: [cross_entropy, linear_cross_entropy]
    dtypes: [float16]
    where: label_smoothing
    data: largest * x.size > 1e4 or largest * C * N > 1e4 or C * N > 1e4
    findings: [non_finite]
    subjects: [out]
    versions: ">=2.11"
    sometimes: true
    cause: >-
      The log-probabilities of all classes are summed into float16 before the sum is divided by their number.
    repro: |
      import torch
      x = torch.linspace(-1000, 1000, 128).half()[None]
      assert torch.nn.functional.cross_entropy(x, torch.tensor([0]), label_smoothing=0.125).isfinite()

  cross-float16-products-overflow:
    ops: [cross]
    dtypes: [float16]
    data: largest > 255
    findings: [non_finite]
    subjects: [out]
    versions: ">=2.11"
    cause: >-
      The products overflow float16, though their difference fits.
    repro: |
      import torch
      x = torch.full([3], 300.0).half()
      assert not torch.linalg.cross(x, x).any()

  cross-rounds-products:
    ops: [cross]
    dtypes: [float16, bfloat16]
    where: size > 0
    findings: [inaccurate]
    subjects: [out]
    ceiling: 1.5
    accuracy: native
    versions: ">=2.11"
    cause: >-
      Both products are rounded to 16 bits before one is subtracted from the other.
    repro: |
      import torch
      x, y = torch.tensor([[0, 17, 16], [0, 18, 17]]).bfloat16()
      assert torch.linalg.cross(x, y)[0] == 17 * 17 - 16 * 18

  deform-conv2d-torchvision-float16-positions:
    ops: [deform_conv2d]
    dtypes: [float16]
    where: size > 0
    findings: [inaccurate, non_finite]
    ceiling: 16
    accuracy: native
    versions: ">=2.11"
    sometimes: true
    cause: >-
      torchvision computes positions and interpolates in float16, so the error grows with the image. Near a pixel it is
      large beside the other pixel's weight.
    repro: |
      import torch
      from torchvision.ops import deform_conv2d
      x, offset = (torch.arange(1100) % 2).view(1, 1, 1, -1).half(), torch.zeros(1, 2, 1, 1100).half()
      offset[:, 1] = 0.5
      assert deform_conv2d(x, offset, torch.ones(1, 1, 1, 1).half())[0, 0, 0, 1050] == 0.5

  deform-conv2d-torchvision-float16-position-crosses-a-pixel:
    ops: [deform_conv2d]
    dtypes: [float16]
    where: grad and size > 0
    findings: [inaccurate]
    subjects: [grad_offset]
    ceiling: 1e4
    accuracy: native
    sometimes: true
    versions: ">=2.11"
    cause: >-
      A position just short of a pixel rounds onto it in float16, and its offset gets the slope of the other side.
    repro: |
      import torch
      from torchvision.ops import deform_conv2d
      x, offset = (torch.arange(64) % 2).view(1, 1, 1, -1).half(), torch.zeros(1, 2, 1, 64).half()
      offset[:, 1] = -0.001
      out = deform_conv2d(x, offset.requires_grad_(), torch.ones(1, 1, 1, 1).half())
      assert torch.autograd.grad(out.sum(), offset)[0][0, 1, 0, 41] == 1

  deform-conv2d-torchvision-no-channels:
    ops: [deform_conv2d]
    checks: [zero_size]
    where: C == 0
    findings: [raised]
    error: division or modulo by zero
    sometimes: true
    versions: ">=2.11"
    cause: >-
      torchvision finds the number of groups by dividing by the weight's channels.
    repro: |
      import torch
      from torchvision.ops import deform_conv2d
      deform_conv2d(torch.zeros(1, 0, 1, 1), torch.zeros(1, 2, 1, 1), torch.zeros(1, 0, 1, 1))

  det-gradient-singular:
    ops: [det]
    kernels: [torch, through_float32]
    where: grad
    data: >-   # singular to the precision of the LU factors
      N > 0 and size > 0 and (np.linalg.cond(x) > (2**52 / N if dtype == "float64" else 2**24))[..., None, None]
    findings: [inaccurate]
    subjects: [grad_x]
    ceiling: 1e300
    versions: ">=2.11"
    cause: >-
      The backward is a solve scaled by the determinant, and so is zero where that is. The cofactors are not zero at a
      rank of N - 1.
    repro: |
      import torch
      x = torch.tensor([[1.0, 2.0], [2.0, 4.0]], requires_grad=True)
      assert torch.autograd.grad(torch.linalg.det(x), x)[0].round().tolist() == [[4, -2], [-2, 1]]

  det-second-derivative-singular:
    ops: [det]
    kernels: [torch, through_float32]
    where: grad == 2
    data: N > 0 and size > 0 and (np.linalg.cond(x) > (2**52 / N if dtype == "float64" else 2**24)).any()
    findings: [inaccurate, non_finite]
    subjects: [grad2_x, grad2_out]
    ceiling: 1e300
    versions: ">=2.11"
    sometimes: true
    cause: >-
      At a singular matrix the backward goes through an SVD, whose own derivative divides by the singular values and by
      their differences.
    repro: |
      import torch
      x = torch.tensor([[1.0, 0, 0], [0, 0, 0], [0, 0, 0]], requires_grad=True)
      (first,) = torch.autograd.grad(x.det(), x, create_graph=True)
      assert torch.autograd.grad(first[1, 1], x)[0][2, 2] == 1

  det-second-derivative-cancels:
    ops: [det]
    dtypes: [float64, float32, complex64]
    where: grad == 2
    data: N > 0 and size > 0 and (np.linalg.cond(x) > 30).any()
    findings: [inaccurate]
    subjects: [grad2_x]
    ceiling: 300
    versions: ">=2.11"
    sometimes: true
    cause: >-
      The double backward is a difference of two products of inverses, which grow with the condition number. The
      result is a polynomial, and does not.
    repro: |
      import torch
      x = torch.tensor([[1, 2], [3, 6.0001]], requires_grad=True)
      (first,) = torch.autograd.grad(torch.linalg.det(x), x, create_graph=True)
      (second,) = torch.autograd.grad(first, x, torch.tensor([[1, 0.3], [0.7, 1.1]]))
      assert (second - torch.tensor([[1.1, -0.7], [-0.3, 1]])).abs().max() < 1e-3

  det-no-float16-kernel:
    ops: [det]
    kernels: [torch]
    dtypes: [float16]
    findings: [unsupported]
    versions: ">=2.11"
    cause: >-
      The LU factorisation has no float16 kernel.

  det-no-gradient-when-empty:
    ops: [det]
    kernels: [torch, through_float32]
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

  det-product-overflows-before-zero-pivot:
    ops: [det]
    kernels: [torch, through_float32]
    data: largest > 1e6
    findings: [non_finite]
    subjects: [out]
    versions: ">=2.11"
    sometimes: true
    cause: >-
      The pivots are multiplied in order, so large ones overflow before a tiny or zero one, and infinity times zero is
      NaN.
    repro: |
      import torch
      assert torch.linalg.det(torch.tensor([1e30, 1e30, 0.0]).diag()) == 0

  digamma-beside-a-pole:
    ops: [digamma]
    dtypes: [float64]
    data: (x < 0) & (x % 1 < 0.01)
    findings: [inaccurate]
    subjects: [out]
    ceiling: 6000
    versions: ">=2.11"
    sometimes: true
    cause: >-
      The reflection takes tan(pi * r) of the fractional part r, which rounds away the distance to a pole when r is
      near -1.
    repro: |
      import torch
      assert abs(torch.tensor(2**-53 - 1, dtype=torch.float64).digamma() / -(2**53) - 1) < 0.01

  digamma-gradient-loses-phase:
    ops: [digamma]
    dtypes: [float32]
    where: grad
    data: x < -1000
    findings: [inaccurate]
    subjects: [grad_x]
    ceiling: 1e300
    versions: ">=2.11"
    sometimes: true
    cause: >-
      trigamma's reflection takes the sine of pi * x in float32, which has lost the distance to the nearest pole.
    repro: |
      import torch
      x = torch.tensor([-100000.0625])
      assert torch.allclose(torch.polygamma(1, x).double(), torch.polygamma(1, x.double()), rtol=1e-3)

  dist-16-bit-difference-ties:
    ops: [dist]
    dtypes: [float16, bfloat16]
    where: grad and p == inf
    data: abs(x - y) >= abs(x - y).max(initial=0) * (1 - 2**-6)
    findings: [inaccurate]
    subjects: [grad_x, grad_y]
    ceiling: 1e300
    versions: ">=2.11"
    sometimes: true
    cause: >-
      x - y is rounded to 16 bits before the maximum is taken, so differences that are not equal tie and share the
      gradient.
    repro: |
      import torch
      x = torch.ones(2, dtype=torch.bfloat16, requires_grad=True)
      torch.dist(x, torch.tensor([0, 2**-10]).bfloat16(), torch.inf).backward()
      assert x.grad[1] == 0

  dist-16-bit-difference-rounded:
    ops: [dist]
    dtypes: [float16, bfloat16]
    findings: [inaccurate]
    subjects: [out]
    accuracy: native
    ceiling: 1
    versions: ">=2.11"
    sometimes: true
    cause: >-
      The differences are rounded to 16 bits before their norm is taken. That shows where they are few or alike.
    repro: |
      import torch
      x, y = torch.full((193,), 1.0078125).bfloat16(), torch.tensor(-1.0).bfloat16()
      assert torch.dist(x, y, 1) == torch.dist(x.double(), y.double(), 1).bfloat16()

  dist-zero-order-backward-raises:
    ops: [dist]
    where: grad and p == 0
    findings: [raised]
    error: Expected a proper Tensor
    versions: ">=2.11"
    cause: >-
      The backward of the zero norm gives an undefined tensor, which dist negates for its second operand.
    repro: |
      import torch
      y = torch.ones(2, requires_grad=True)
      torch.dist(torch.zeros(2), y, 0).backward()

  eigvals-backward-raises-at-low-rank:
    ops: [eigvals]
    where: grad
    data: has_ties
    findings: [raised]
    error: the input matrix is singular
    versions: ">=2.11"
    sometimes: true
    cause: >-
      The backward solves with the eigenvectors, and for a repeated eigenvalue LAPACK may return dependent ones, even
      for a symmetric matrix.
    repro: |
      import torch
      for n in range(2, 20):
          torch.linalg.eigvals(torch.ones(n, n, requires_grad=True)).real.sum().backward()  # the trace

  eigvals-double-backward-raises-at-a-repeated-eigenvalue:
    ops: [eigvals]
    where: grad == 2
    data: ((abs(out[..., None] - out[..., None, :]) <= 1e-3 * largest).sum(-1) > 1).any()
    findings: [raised]
    error: specified up to multiplication
    versions: ">=2.11"
    sometimes: true
    cause: >-
      With dependent eigenvectors, the terms that the double backward sends to them are huge. What is left of their
      rounding then fails its check that the loss does not depend on their phases.
    repro: |
      import torch
      torch.manual_seed(0)
      x = torch.tensor([[1.2, -0.9, 0, -1.8], [0, 0, 0, 0], [0, -0.2, -0.2, -3.1], [0, 0.2, 0, 0]]).double()
      out = torch.linalg.eigvals(x.requires_grad_())
      (first,) = torch.autograd.grad(out, x, torch.randn_like(out), create_graph=True)
      torch.autograd.grad(first, x, torch.randn_like(x))

  einsum-optimizer-divides-by-zero-cost:
    ops: [einsum]
    checks: [zero_size]
    findings: [raised]
    error: DivisionUndefined
    versions: ">=2.11"
    sometimes: true
    cause: >-
      Where opt_einsum is installed, torch asks it for the order of three operands, and it divides by the cost of the
      best one, which is 0.
    repro: |
      import torch
      torch.einsum("mk,kn,nb->mb", torch.ones(0, 4), torch.ones(4, 7), torch.ones(7, 3))

  embedding-double-backward-ignores-frequency:
    ops: [embedding_scaled_grad]
    where: grad == 2
    data: (np.bincount(index.ravel(), minlength=V)[index] > 1)[..., None]
    findings: [inaccurate]
    subjects: [grad2_out]
    ceiling: 1e300
    versions: ">=2.11"
    cause: >-
      The derivative of the backward is a plain lookup, without the division by how often each index comes.
    repro: |
      import torch
      weight, upstream = torch.ones(1, 1, requires_grad=True), torch.ones(2, 1, requires_grad=True)
      out = torch.nn.functional.embedding(torch.tensor([0, 0]), weight, scale_grad_by_freq=True)
      (first,) = torch.autograd.grad(out, weight, upstream, create_graph=True)
      assert torch.autograd.grad(first, upstream)[0][0] == 0.5

  embedding-max-norm-float16-norm:
    ops: [embedding_max_norm]
    dtypes: [float16]
    data: largest > 500
    findings: [inaccurate, bias]
    ceiling: 1100
    versions: ">=2.11"
    cause: >-
      A row's norm is stored in float16, where it overflows, and the row is then scaled to zero.
    repro: |
      import torch
      weight = torch.full((1, 4), 30000.0).half()
      assert torch.nn.functional.embedding(torch.tensor([0]), weight, max_norm=100.0, norm_type=1.0).all()

  erfinv-float16-gradient:
    ops: [erfinv]
    dtypes: [float16]
    where: grad
    findings: [inaccurate]
    subjects: [grad_x, grad2_x, grad2_out]
    ceiling: 6
    versions: ">=2.11"
    sometimes: true
    cause: >-
      The backward rounds both the result and its square to float16, and exp magnifies the two errors near 1.
    repro: |
      import torch
      x = torch.tensor(1 - 2**-11, dtype=torch.float16, requires_grad=True)
      (slope,) = torch.autograd.grad(x.erfinv(), x)
      assert abs(slope - 387.29) < 1.5

  exp2-gradient-overflows-early:
    ops: [exp2]
    where: grad
    data: out > (1e4 if dtype == "float16" else 1e37)
    findings: [non_finite]
    subjects: [grad_x, grad2_x, grad2_out]
    versions: ">=2.11"
    sometimes: true
    cause: >-
      The backward multiplies the upstream gradient by the result before it multiplies by log(2).
    repro: |
      import torch
      x = torch.tensor([127.0], requires_grad=True)
      x.exp2().backward(torch.tensor([2.5]))
      assert x.grad.isfinite()

  expm1-complex-early-overflow:
    ops: [expm1_complex]
    data: x.real > 88
    findings: [non_finite]
    versions: ">=2.11"
    cause: >-
      exp of the real part overflows before the cosine or sine scales it down.
    repro: |
      import torch
      assert torch.tensor(89 + 1.5j).expm1().real.isfinite()

  expm1-gradient-tail:
    ops: [expm1]
    where: grad
    data: x < -0.5
    findings: [inaccurate]
    subjects: [grad_x, grad2_x, grad2_out]
    ceiling: 2e14
    versions: ">=2.11"
    cause: >-
      The backward adds 1 to the rounded result, which cancels for a negative x.
    repro: |
      import torch
      x = torch.tensor(-20.0, dtype=torch.float32, requires_grad=True)
      (slope,) = torch.autograd.grad(x.expm1(), x)
      assert slope > 0  # 2.1e-9

  expm1-complex-gradient-tail:
    ops: [expm1_complex]
    where: grad
    data: x.real.max(initial=-9) < -0.5
    findings: [inaccurate]
    subjects: [grad_x, grad2_x, grad2_out]
    ceiling: 2e14
    versions: ">=2.11"
    sometimes: true
    cause: >-
      The backward adds 1 to the rounded result, which cancels for a negative real part. Any larger gradient hides that.
    repro: |
      import torch
      x = torch.tensor(-20 + 0j, requires_grad=True)
      assert torch.autograd.grad(torch.expm1(x).real, x)[0] != 0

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

  float16-double-gradient-overflows:
    ops: [gelu, layer_norm, rms_norm]
    dtypes: [float16]
    checks: [double_gradient]
    data: largest > 30 or x.shape[-1:] == (1,)
    findings: [non_finite]
    subjects: [grad2_x, grad2_weight, grad2_out]
    versions: ">=2.11"
    sometimes: true
    cause: >-
      The double backward is composed of float16 ops, and squares its input on the way. A norm cubes its reciprocal
      deviation too, which for a row of one element is that of eps alone.
    repro: |
      import torch
      import torch.nn.functional as F
      x = torch.tensor(300.0).half().requires_grad_()
      (first,) = torch.autograd.grad(F.gelu(x), x, create_graph=True)
      assert torch.autograd.grad(first, x)[0] == 0

  norms-float16-double-gradient-overflows-at-equal-values:
    ops: [batch_norm, group_norm, instance_norm, layer_norm]
    dtypes: [float16]
    checks: [double_gradient]
    data: terms <= 4 or terms <= 8 and has_ties
    findings: [non_finite]
    subjects: [grad2_x, grad2_weight, grad2_out]
    versions: ">=2.11"
    sometimes: true
    cause: >-
      The double backward cubes the reciprocal deviation in float16, which overflows where the few elements of a group
      are nearly equal.
    repro: |
      import torch
      x = torch.ones(1, 1, 4).half().requires_grad_()
      (first,) = torch.autograd.grad(torch.nn.functional.instance_norm(x)[0, 0, 0], x, create_graph=True)
      assert torch.autograd.grad(first[0, 0, 1], x)[0].isfinite().all()

  float16-gradient-overflows-early:
    ops: [divide, lgamma, remainder, swiglu, lerp]
    dtypes: [float16]
    where: grad
    findings: [non_finite]
    subjects: [grad_x, grad_y, grad2_x, grad2_y, grad2_out, grad_weight]
    versions: ">=2.11"
    cause: >-
      The backward stores a factor in float16, where it overflows although the gradient fits: (x / y) / y for divide,
      digamma(x) for lgamma, floor(x / y) for remainder, and the upstream gradient times y for swiglu.
    repro: |
      import torch
      x, y = (torch.tensor(each).half().requires_grad_() for each in (1.0, 0.002))
      assert torch.autograd.grad(x / y, y, y.new_tensor(0.01))[0].isfinite()  # -2500

  float16-broadcast-gradient-terms-overflow:
    ops: [multiply, prelu]
    dtypes: [float16]
    where: grad
    data: largest > 8000
    findings: [non_finite]
    subjects: [grad_x, grad_y, grad_weight, grad2_x, grad2_y, grad2_weight, grad2_out]
    versions: ">=2.11"
    sometimes: true
    cause: >-
      Each term of a broadcast operand's gradient is stored in float16 before they are added, and may overflow where
      their sum fits.
    repro: |
      import torch
      x, y = torch.tensor([6e4, -5e4]).half(), torch.ones(1).half().requires_grad_()
      assert torch.autograd.grad(x * y, y, torch.full_like(x, 2))[0].isfinite()  # 20,000

  fmod-gradient-rounded-quotient:
    ops: [fmod]
    dtypes: [float16, bfloat16]
    where: grad
    findings: [inaccurate]
    subjects: [grad_y, grad2_out]
    ceiling: 150
    versions: ">=2.11"
    cause: >-
      The backward takes the whole part of x / y after rounding it to 16 bits, so it can be off by one.
    repro: |
      import torch
      x, y = (torch.full((2,), each).half().requires_grad_() for each in (3.002, 1.001))
      assert torch.autograd.grad(torch.fmod(x, y)[0], y)[0][0] == -2

  gammainc-gradient-cancels:
    ops: [gammainc, gammaincc]
    dtypes: [float32]
    where: grad
    data: np.fmax(x, y) > 100
    findings: [inaccurate]
    subjects: [grad_y, grad2_y, grad2_out]
    ceiling: 200
    versions: ">=2.11"
    cause: >-
      The backward is exp((x - 1) * log(y) - y - lgamma(x)), with each of those large terms rounded to the storage type.
    repro: |
      import torch
      y = torch.tensor(1000.0, dtype=torch.float32, requires_grad=True)
      assert abs(torch.autograd.grad(torch.special.gammainc(y.detach(), y), y)[0] - 0.01261461) < 1e-6

  gammainc-gradient-rounds:
    ops: [gammainc, gammaincc]
    dtypes: [float32]
    where: grad
    data: np.fmax(x, y) > 10
    findings: [inaccurate]
    subjects: [grad_y, grad2_y, grad2_out]
    ceiling: 6
    versions: ">=2.11"
    sometimes: true
    cause: >-
      The backward is exp((x - 1) * log(y) - y - lgamma(x)), with each of those terms rounded to float32. That shows
      from about x = 10.
    repro: |
      import torch
      x = torch.linspace(10, 30, 1000)
      y, exact = x.clone().requires_grad_(), x.double().requires_grad_()
      for each in (y, exact):
          torch.special.gammainc(each.detach(), each).sum().backward()
      assert (y.grad / exact.grad - 1).abs().max() < 2e-6

  gammainc-huge-shape-nan:
    ops: [gammainc, gammaincc]
    dtypes: [float32, bfloat16]
    data: x > 1e36
    findings: [non_finite]
    subjects: [out]
    versions: ">=2.11"
    cause: >-
      Past x = 4e36, x * log(y) and lgamma(x) both overflow, and their difference is NaN.
    repro: |
      import torch
      assert torch.special.gammainc(torch.tensor(7e36), torch.tensor(1e30)) == 0

  gammainc-power-underflows:
    ops: [gammainc]
    dtypes: [float32, bfloat16]
    data: (100 < x) & (x < 200) & (y < 0.7 * x)
    findings: [inaccurate]
    subjects: [out]
    ceiling: 1e300
    versions: ">=2.11"
    sometimes: true
    cause: >-
      Just under x = 200, (y / (x + 5.52)) ** x in _igam_helper_fac is a subnormal float, and the result can be twice
      too large.
    repro: |
      import torch
      assert torch.special.gammainc(torch.tensor(198.4188), torch.tensor(120.76919)) < 7e-11  # 6.16e-11

  gammainc-subnormal-shape:
    ops: [gammainc]
    dtypes: [float64, float32, bfloat16]
    data: x < (2.0**-1022 if dtype == "float64" else 2.0**-126)
    findings: [inaccurate]
    subjects: [out]
    ceiling: 1e300
    versions: ">=2.11"
    cause: >-
      _igam_helper_fac returns 0 for a leading factor under the reciprocal of the largest number, before the series
      divides it by x. For a subnormal x the result is then 0 for 1.
    repro: |
      import torch
      assert torch.special.gammainc(torch.tensor(1e-39), torch.tensor(0.5)) > 0.99

  gammainc-tail-factor-cancels:
    ops: [gammainc, gammaincc]
    dtypes: [float64, float32]
    data: np.fmax(x, y) > 30
    findings: [inaccurate]
    subjects: [out]
    ceiling: 100
    versions: ">=2.11"
    sometimes: true
    cause: >-
      Far from x = y the leading factor is exp(x * log(y) - y - lgamma(x)), whose large terms are each rounded.
    repro: |
      import torch
      x = torch.linspace(400, 600, 2001)
      exact = torch.special.gammaincc(x.double(), (1.5 * x).double())
      assert (torch.special.gammaincc(x, 1.5 * x) / exact - 1).abs().max() < 1e-4

  gaussian-nll-loss-float16-overflow:
    ops: [gaussian_nll_loss]
    dtypes: [float16]
    data: grad > 0 or x.size > 100 or has_zero or largest**2 > 1e4 * min(smallest, 1)
    findings: [non_finite]
    subjects: [out, grad_x, grad_target, grad_var, grad2_x, grad2_target, grad2_var, grad2_out]
    versions: ">=2.11"
    cause: >-
      The squared error, its ratio to the variance and the backward's further ratios are each stored in float16. They
      overflow for an error past 256 or a small variance, where the result would fit.
    repro: |
      import torch
      import torch.nn.functional as F
      x = torch.tensor([300.0]).half()
      assert F.gaussian_nll_loss(x, torch.zeros_like(x), x).isfinite()

  gaussian-nll-loss-float16-gradient-underflow:
    ops: [gaussian_nll_loss]
    dtypes: [float16]
    where: grad and reduction == "mean" and x.size > 100
    data: var.min() < 0.05 * abs(x - target).max()
    findings: [inaccurate]
    subjects: [grad_x, grad_target, grad_var]
    ceiling: 300   # the whole gradient may be lost
    versions: ">=2.11"
    sometimes: true
    cause: >-
      The mean's backward stores upstream / count in float16, where it is subnormal, before a small variance scales it
      up.
    repro: |
      import torch
      import torch.nn.functional as F
      x = torch.ones(20000).half().requires_grad_()
      loss = F.gaussian_nll_loss(x, torch.zeros_like(x), torch.full_like(x, 2**-10))
      assert abs(torch.autograd.grad(loss, x, loss.new_tensor(2**-8))[0][0] / 2e-4 - 1) < 0.02

  gaussian-nll-loss-float16-square-underflows:
    ops: [gaussian_nll_loss]
    dtypes: [float16]
    where: grad
    data: (abs(x - target) < 0.008) & (var.min(initial=1) < 0.01)
    findings: [inaccurate]
    subjects: [grad_var, grad2_x, grad2_target, grad2_var, grad2_out]
    ceiling: 600
    versions: ">=2.11"
    sometimes: true
    cause: >-
      The squared error is stored in float16, where it is subnormal, before the square of a small variance divides it.
    repro: |
      import torch
      x, var = torch.tensor([2.0**-12 * 1.2]).half(), torch.tensor([2.0**-19]).half().requires_grad_()
      loss = torch.nn.functional.gaussian_nll_loss(x, torch.zeros_like(x), var)
      exact = (1 / var.double() - (x.double() / var.double()) ** 2) / 2 / 1024
      assert abs(torch.autograd.grad(loss, var, loss.new_tensor(2**-10))[0] / exact - 1) < 0.005

  gcd-least-integer:
    ops: [gcd]
    dtypes: [int64, int32, int8]
    where: LEAST
    data: np.minimum(x, y) == np.iinfo(dtype).min
    findings: [inaccurate]
    ceiling: 1e19   # twice the divisor, as only the sign is wrong
    versions: ">=2.11"
    cause: >-
      calc_gcd starts from absolute values, and the least integer's stays negative. Every other remainder keeps that sign.
    repro: |
      import torch
      assert torch.gcd(*torch.tensor([-128, 124], dtype=torch.int8)) == 4

  gelu-tanh-gradient-nan:
    ops: [gelu, geglu]
    dtypes: [float64, float32, bfloat16]
    where: grad and approximate == "tanh"
    data: abs(x) > 1e12
    findings: [non_finite]
    subjects: [grad_x]
    versions: ">=2.11"
    cause: >-
      x * x overflows in the slope of the tanh's argument, which is then multiplied by the tanh's own slope of 0.
    repro: |
      import torch
      x = torch.tensor(1e20, requires_grad=True)
      assert torch.autograd.grad(torch.nn.functional.gelu(x, approximate="tanh"), x)[0] == 1

  gelu-tanh-16-bit-second-derivative:
    ops: [gelu]
    dtypes: [float16, bfloat16]
    where: grad == 2 and approximate == "tanh"
    data: abs(x) > 3
    findings: [inaccurate]
    subjects: [grad2_x]
    ceiling: 5
    versions: ">=2.11"
    sometimes: true
    cause: >-
      The double backward takes 1 - tanh**2 in 16 bits, where it cancels, and multiplies it by powers of x.
    repro: |
      import torch
      x = torch.tensor(-3.9).half().requires_grad_()
      (first,) = torch.autograd.grad(torch.nn.functional.gelu(x, approximate="tanh"), x, create_graph=True)
      assert abs(torch.autograd.grad(first, x)[0] / -2.2e-3 - 1) < 0.1

  grid-sample-no-second-derivative:
    ops: [grid_sample]
    checks: [double_gradient]
    findings: [raised, no_backward]
    error: grid_sampler_2d_backward is not implemented
    versions: ">=2.11,<2.13"
    cause: >-
      The backward has no derivative of its own.
    repro: |
      import torch
      import torch.nn.functional as F
      x, grid = torch.ones(1, 1, 2, 2, requires_grad=True), torch.zeros(1, 1, 1, 2, requires_grad=True)
      (first,) = torch.autograd.grad(F.grid_sample(x, grid, align_corners=True).sum(), grid, create_graph=True)
      first.sum().backward()

  group-norm-bias-without-weight:
    ops: [group_norm]
    where: grad and omitted == ("weight",)
    findings: [raised]
    versions: ">=2.11"
    cause: >-
      The backward shapes the bias's gradient like the weight, which is absent.
    repro: |
      import torch
      import torch.nn.functional as F
      F.group_norm(torch.randn(2, 2, 3), 1, None, torch.zeros(2, requires_grad=True)).sum().backward()

  group-norm-refuses-empty:
    ops: [group_norm]
    checks: [zero_size]
    where: 0 in x.shape[1:]
    findings: [raised]
    error: to be greater than 0
    versions: ">=2.14"
    cause: >-
      A check of the arguments refuses an input with no channels or no positions. Earlier releases give an empty result.
    repro: |
      import torch
      torch.nn.functional.group_norm(torch.zeros(3, 2, 0), 1)

  group-norm-empty-weight-gradient:
    ops: [group_norm]
    where: grad and x.size == 0 and N * C
    findings: [non_finite]
    subjects: [grad_weight]
    versions: ">=2.11"
    cause: >-
      With samples but no positions, the forward saves NaN as the reciprocal deviation, and the weight's gradient is
      worked out from it.
    repro: |
      import torch
      import torch.nn.functional as F
      weight = torch.ones(2, requires_grad=True)
      F.group_norm(torch.zeros(3, 2, 0), 1, weight).sum().backward()
      assert (weight.grad == 0).all()

  group-norm-float16-double-gradient:
    ops: [group_norm, instance_norm]
    dtypes: [float16]
    where: grad == 2
    data: largest > 100 or terms <= 2
    findings: [non_finite, inaccurate]
    subjects: [grad2_x, grad2_weight, grad2_out]
    ceiling: 600
    versions: ">=2.11"
    sometimes: true
    cause: >-
      The double backward is composed of float16 ops, in which products of large inputs overflow and the cube of the
      reciprocal deviation underflows.
    repro: |
      import torch
      import torch.nn.functional as F
      x = torch.tensor([[[-300.0, 100.0, 400.0]]]).half().requires_grad_()
      out = F.group_norm(x, 1, torch.full((1,), 300.0).half(), torch.zeros(1).half())
      (first,) = torch.autograd.grad(out[0, 0, 2], x, create_graph=True)
      assert torch.autograd.grad(first[0, 0, 0], x)[0].isfinite().all()

  norms-double-gradient-cancels-in-pairs:
    ops: [batch_norm, group_norm, instance_norm, layer_norm]
    dtypes: [float32, float16, bfloat16]
    where: grad == 2 and x.size
    data: terms <= 2
    findings: [inaccurate]
    subjects: [grad2_x, grad2_weight, grad2_out]
    ceiling: 1e5
    versions: ">=2.11"
    sometimes: true
    cause: >-
      The double backward is composed of ops in the storage type. Where a group's one or two elements are about equal,
      its terms hold powers of the reciprocal deviation and cancel.
    repro: |
      import torch
      import torch.nn.functional as F
      torch.manual_seed(0)
      x, upstream, tangent = torch.randn(3, 67, 2).bfloat16()
      x, weight = x[:, [0, 0]].requires_grad_(), torch.tensor([1.3, 0.7]).bfloat16()
      (gradient,) = torch.autograd.grad(F.group_norm(x, 1, weight), x, upstream, create_graph=True)
      assert torch.autograd.grad(gradient, x, tangent)[0].abs().max() < 1  # equal elements give 0

  gumbel-softmax-16-bit-gradient:
    ops: [gumbel_softmax]
    dtypes: [float16, bfloat16]
    where: grad
    findings: [inaccurate]
    subjects: [grad_x, grad2_x, grad2_out]
    ceiling: 600
    versions: ">=2.11"
    sometimes: true
    cause: >-
      The backward works from the rounded probabilities, which do not add up to 1. That shows where one of them is close
      to 1.
    repro: |
      import torch
      torch.manual_seed(0)
      x = torch.tensor([[8.0, 0.0]] * 64).half().requires_grad_()
      torch.nn.functional.gumbel_softmax(x).sum().backward()
      assert x.grad.abs().max() < 1e-6

  hardsigmoid-gradient-float32-sixth:
    ops: [hardsigmoid]
    dtypes: [float64]
    where: grad
    findings: [inaccurate]
    subjects: [grad_x]
    ceiling: 60
    versions: ">=2.11"
    cause: >-
      The backward's constant 1/6 is worked out in float32.
    repro: |
      import torch
      import torch.nn.functional as F
      x = torch.tensor(0.0, dtype=torch.float64, requires_grad=True)
      (slope,) = torch.autograd.grad(F.hardsigmoid(x), x)
      assert abs(slope - 1 / 6) < 1e-15

  hardswish-overflow-near-largest:
    ops: [hardswish]
    dtypes: [float64, float32, bfloat16]
    data: x > 5e37
    findings: [non_finite]
    subjects: [out]
    versions: ">=2.11"
    cause: >-
      x is multiplied by 6 before it is divided by 6, so results above a sixth of the largest number overflow.
    repro: |
      import torch
      import torch.nn.functional as F
      assert F.hardswish(torch.tensor(1e38)).isfinite()

  heaviside-drops-nan:
    ops: [heaviside]
    data: np.isnan(x)
    findings: [non_finite]
    subjects: [out]
    versions: ">=2.11"
    cause: >-
      A NaN is neither zero nor positive, and so gives 0.
    repro: |
      import torch
      assert torch.heaviside(torch.tensor(float("nan")), torch.tensor(0.5)).isnan()

  hypot-gradient-nan-at-origin:
    ops: [hypot]
    where: grad
    data: (x == 0) & (y == 0)
    findings: [non_finite]
    subjects: [grad_x, grad_y, grad2_x, grad2_y, grad2_out]
    versions: ">=2.11"
    cause: >-
      The backward divides by the result, and so gives NaN at the origin, where norm and abs give 0.
    repro: |
      import torch
      x = torch.zeros((), requires_grad=True)
      assert torch.autograd.grad(torch.hypot(x, torch.zeros(())), x)[0].isfinite()

  hypot-float16-gradient-underflows:
    ops: [hypot]
    dtypes: [float16]
    where: grad
    data: np.fmin(abs(x), abs(y)) < 1e-3
    findings: [inaccurate]
    subjects: [grad_x, grad_y, grad2_x, grad2_y, grad2_out]
    ceiling: 600
    versions: ">=2.11"
    sometimes: true
    cause: >-
      The backward multiplies the upstream gradient by an operand in float16, which underflows before the result divides
      it.
    repro: |
      import torch
      x = torch.tensor(1e-6).half().requires_grad_()
      assert torch.autograd.grad(torch.hypot(x, x.detach()), x, x.new_tensor(0.01))[0] > 0  # 0.007

  i0-i1-early-overflow:
    ops: [i0, i1]
    dtypes: [float64, float32, bfloat16]
    data: abs(x) > 88
    findings: [non_finite]
    subjects: [out, grad_x, grad2_x, grad2_out]
    versions: ">=2.11"
    cause: >-
      exp(|x|) overflows before it is divided by sqrt(2 pi |x|): from 88.7 to 91.9 in float32, and 709.8 to 714 in
      float64.
    repro: |
      import torch
      assert torch.i0(torch.tensor(90.0)).isfinite()  # 5.1e37

  i1-no-16-bit-backward:
    ops: [i0, i1]
    dtypes: [float16, bfloat16]
    where: grad
    findings: [unsupported]
    versions: ">=2.11"
    cause: >-
      The backward of i1, which is also the double backward of i0, takes only float32 and float64.

  i1-second-derivative-near-zero:
    ops: [i1]
    dtypes: [float64, float32]
    where: grad == 2
    data: abs(x) < 1
    findings: [inaccurate]
    subjects: [grad2_x]
    ceiling: 1e300
    versions: ">=2.11"
    cause: >-
      The derivative of i0(x) - i1(x) / x has terms of size 1 / x, which cancel.
    repro: |
      import torch
      x = torch.tensor(0.0001, dtype=torch.float32, requires_grad=True)
      (slope,) = torch.autograd.grad(torch.special.i1(x), x, create_graph=True)
      (second,) = torch.autograd.grad(slope, x)
      assert abs(second / 3.75e-5 - 1) < 0.01

  index-put-gradient-duplicates:
    ops: [index_put]
    where: grad and not distinct and not accumulate
    findings: [inaccurate]
    subjects: [grad_value, grad2_out]
    ceiling: 1e300
    versions: ">=2.11"
    cause: >-
      The backward gathers the upstream gradient for every value, also for those that another overwrote. The manual
      calls duplicates undefined.
    repro: |
      import torch
      value = torch.tensor([3.0, 4.0], requires_grad=True)
      assert torch.autograd.grad(torch.zeros(2).index_put((torch.tensor([1, 1]),), value).sum(), value)[0].sum() == 1

  scattered-float16-partial-sums-overflow:
    ops: [index_add, index_put, put_along_axis]
    dtypes: [float16]
    where: size > 0
    data: terms > 1 and 3 * terms * largest > 6e4
    findings: [non_finite]
    subjects: [out]
    versions: ">=2.11"
    sometimes: true
    cause: >-
      Repeats of an index are added into the float16 result one by one, so a partial sum can overflow where the total
      fits.
    repro: |
      import torch
      values = torch.tensor([6e4, 6e4, -6e4]).half()
      assert torch.zeros(1).half().index_add(0, torch.zeros(3).long(), values).isfinite()

  interpolate-refuses-empty-axes:
    ops: [linear_interp, upsample]
    where: 0 in x.shape[2:] or scale_factor == 0.75 and 1 in x.shape[2:]
    findings: [raised]
    error: Input and output sizes should be greater than 0
    versions: ">=2.11"
    cause: >-
      An empty spatial axis is refused, in the input and in the result of a scale factor.
    repro: |
      import torch
      torch.nn.functional.interpolate(torch.zeros(1, 1, 0, 2), scale_factor=2)

  interpolate-same-size-resamples:
    ops: [upsample_same_size]
    where: scale_factor != 1 and mode != "bilinear"
    findings: [inaccurate, non_finite, bias, scale]
    subjects: [out, grad2_out]
    ceiling: 1e301
    versions: ">=2.11"
    cause: >-
      The backward takes equal sizes for a copy. The bicubic forward, and the general nearest one, still resample at the
      scale factor, so the gradient is not that of the forward.
    repro: |
      import torch
      x = torch.randn(1, 1, 4, 4, dtype=torch.float64, requires_grad=True)
      resize = lambda x: torch.nn.functional.interpolate(x, scale_factor=1.125, mode="bicubic")
      assert torch.autograd.gradcheck(resize, x, raise_exception=False)

  multi-dot-partial-product-underflows:
    ops: [multi_dot]
    data: smallest < 1e-15
    findings: [inaccurate]
    subjects: [out]
    ceiling: 1e300
    versions: ">=2.11"
    sometimes: true
    cause: >-
      The order of the products is chosen by their cost alone, so one of two tiny factors underflows before a large one
      could scale it up.
    repro: |
      import torch
      tiny, large = torch.full((1, 1), 1e-30), torch.full((5, 1), 1e30)
      assert torch.linalg.multi_dot([large, tiny, tiny]).all()

  norm-double-backward-without-weight:
    ops: [layer_norm, fused_bias_dropout_residual_layer_norm, fused_multi_head_attention, batch_norm, instance_norm]
    where: grad == 2 and ("weight" in omitted or "ln_scale" in omitted)
    findings: [raised]
    error: Expected a proper Tensor
    versions: ">=2.11"
    sometimes: true
    cause: >-
      With a bias and no weight, the double backward uses the absent weight's gradient.
    repro: |
      import torch
      x, bias = torch.randn(2, 3, requires_grad=True), torch.ones(3, requires_grad=True)
      upstream = torch.randn(2, 3, requires_grad=True)
      first = torch.autograd.grad(torch.nn.functional.layer_norm(x, [3], None, bias), [x, bias], upstream, create_graph=True)
      torch.autograd.grad(first, [x, upstream], [torch.randn(2, 3), torch.randn(3)])

  linear-bias-after-rounding:
    ops: [linear]
    dtypes: [float16, bfloat16]
    where: x.ndim > 2 and not contiguous
    findings: [inaccurate]
    subjects: [out]
    ceiling: 2
    accuracy: native
    versions: ">=2.11"
    cause: >-
      An input that cannot be viewed as a matrix goes through matmul and add, with a rounding between them.
    repro: |
      import torch
      x = torch.tensor([256.0, 1.0]).bfloat16().repeat(2, 2, 1).transpose(0, 1)
      out = torch.nn.functional.linear(x, torch.ones(1, 2).bfloat16(), torch.tensor([-256.0]).bfloat16())
      assert (out == 1).all()

  linear-cross-entropy-ignored-rows-spread-nan:
    ops: [linear_cross_entropy]
    where: not label_smoothing
    data: (has_nan or has_inf) and (target == ignore_index).any()
    findings: [non_finite]
    subjects: [out]
    versions: ">=2.13"
    sometimes: true
    cause: >-
      The chunked op multiplies an ignored row's loss by zero, where cross_entropy skips it, so NaN in padding spreads.
    repro: |
      import torch
      import torch.nn.functional as F
      x, options = torch.tensor([[1.0], [torch.nan]]), torch.nn.LinearCrossEntropyOptions()
      assert F.linear_cross_entropy(x, torch.ones(2, 1), torch.tensor([0, -100]), options=options).isfinite()

  linear-cross-entropy-parameter-gradients-drift:
    ops: [linear_cross_entropy]
    dtypes: [float64, float32]
    where: grad and N > 10000 and not label_smoothing
    findings: [inaccurate]
    subjects: [grad_linear_weight, grad_linear_bias]
    ceiling: 3000   # equal shares may all be rounded the same way
    versions: ">=2.13"
    sometimes: true
    cause: >-
      The chunked op adds the targets' shares to the gradients one by one, apart from the probabilities' that cancel
      them, so their roundings add up.
    repro: |
      import torch
      bias, x, options = torch.zeros(2, requires_grad=True), torch.zeros(65539, 1), torch.nn.LinearCrossEntropyOptions()
      torch.nn.functional.linear_cross_entropy(x, x[:2], x[:, 0].long(), linear_bias=bias, options=options).backward()
      assert abs(bias.grad.sum()) < 1e-5

  linear-cross-entropy-no-features:
    ops: [linear_cross_entropy]
    where: D == 0 and not label_smoothing
    findings: [raised]
    error: ZeroDivisionError
    versions: ">=2.13"
    cause: >-
      The chunk size is worked out by dividing by the number of features.
    repro: |
      import torch
      import torch.nn.functional as F
      options = torch.nn.LinearCrossEntropyOptions()
      F.linear_cross_entropy(torch.zeros(3, 0), torch.zeros(4, 0), torch.zeros(3).long(), options=options)

  log10-float16-gradient-vanishes:
    ops: [log10]
    dtypes: [float16]
    where: grad
    data: abs(x) > 28000
    findings: [inaccurate]
    subjects: [grad_x]
    ceiling: 200
    versions: ">=2.11"
    sometimes: true
    cause: >-
      The backward multiplies x by log(10) in float16, which overflows past 28,448.
    repro: |
      import torch
      x = torch.tensor(30000.0, dtype=torch.float16, requires_grad=True)
      (slope,) = torch.autograd.grad(x.log10(), x, x.new_tensor(1000))
      assert slope > 0  # 0.0145

  log2-log10-float16-gradient-of-a-subnormal:
    ops: [log2, log10]
    dtypes: [float16]
    where: grad
    data: abs(x) < 1e-4
    findings: [inaccurate, non_finite]
    subjects: [grad_x, grad2_x, grad2_out]
    ceiling: 200
    versions: ">=2.11"
    sometimes: true
    cause: >-
      The backward divides by x times the logarithm of the base, a product that is rounded to a float16 subnormal.
    repro: |
      import torch
      x = torch.tensor(2.0**-23, dtype=torch.float16, requires_grad=True)
      (slope,) = torch.autograd.grad(x.log2(), x, x.new_tensor(2.0**-20))
      assert abs(slope - 11.54) < 0.1

  logaddexp-float16-gradient-tail:
    ops: [logaddexp]
    dtypes: [float16]
    where: grad
    data: abs(x - y) > 11
    findings: [inaccurate]
    subjects: [grad_x, grad_y]
    ceiling: 100
    versions: ">=2.11"
    sometimes: true
    cause: >-
      The backward is upstream / (1 + exp(y - x)) in float16. Past y - x = 11.09 the exp overflows, and a gradient that
      still fits is 0.
    repro: |
      import torch
      x = torch.tensor(-11.5).half().requires_grad_()
      assert torch.autograd.grad(torch.logaddexp(x, torch.zeros_like(x)), x)[0] > 0  # 1e-5

  logaddexp-second-derivative-16-bit:
    ops: [logaddexp]
    dtypes: [float16, bfloat16]
    where: grad == 2
    findings: [inaccurate]
    subjects: [grad2_x, grad2_y]
    ceiling: 300
    versions: ">=2.11"
    cause: >-
      The second derivative is a chain of 16-bit steps. It squares 1 / (1 + exp(y - x)), which underflows in float16,
      and subtracts rounded terms.
    repro: |
      import torch
      x = torch.tensor(0.0).half().requires_grad_()
      (slope,) = torch.autograd.grad(torch.logaddexp(x, x.new_tensor(9.0)), x, create_graph=True)
      assert torch.autograd.grad(slope, x)[0] > 0  # 1.2e-4

  logaddexp-second-derivative-nan:
    ops: [logaddexp]
    where: grad == 2
    data: abs(x - y) > 5
    findings: [non_finite]
    subjects: [grad2_x, grad2_y]
    versions: ">=2.11"
    cause: >-
      The backward is 1 / (1 + exp(y - x)). Where that exp overflows, its own derivative is 0 times infinity.
    repro: |
      import torch
      x = torch.tensor(0.0, requires_grad=True)
      (slope,) = torch.autograd.grad(torch.logaddexp(x, torch.tensor(100.0)), x, create_graph=True)
      assert torch.autograd.grad(slope, x)[0].isfinite()

  logcumsumexp-long-gradient-from-rounded-result:
    ops: [logcumsumexp]
    dtypes: [bfloat16]
    where: grad == 1 and length(x, axis) > 1000
    findings: [inaccurate]
    subjects: [grad_x]
    ceiling: 4
    versions: ">=2.11"
    sometimes: true
    cause: >-
      The backward works with logarithms in bfloat16. A long row's result passes 8, where one rounding is a factor of
      3%.
    repro: |
      import torch
      x = torch.zeros(4096).bfloat16().requires_grad_()
      assert abs(torch.autograd.grad(x.logcumsumexp(0)[3100], x)[0].float().sum() - 1) < 0.01

  logit-16-bit-second-derivative:
    ops: [logit]
    dtypes: [float16, bfloat16]
    where: grad == 2
    findings: [inaccurate, non_finite]
    subjects: [grad2_x]
    ceiling: 600
    versions: ">=2.11"
    cause: >-
      The double backward differentiates 1 / (x * (1 - x)) in 16-bit steps. Its two terms cancel near 1/2, and overflow
      float16 near 0 and 1.
    repro: |
      import torch
      x = torch.tensor(0.494140625, dtype=torch.bfloat16, requires_grad=True)
      (slope,) = torch.autograd.grad(x.logit(), x, create_graph=True)
      (second,) = torch.autograd.grad(slope, x)
      assert abs(second + 0.1876) < 0.01

  logit-second-derivative-nan-outside:
    ops: [logit]
    where: grad == 2 and eps
    data: (x == 0) | (x == 1)
    findings: [non_finite]
    subjects: [grad2_x, grad2_out]
    versions: ">=2.11"
    cause: >-
      The backward masks its division by x * (1 - x) with a where, whose other branch is still differentiated.
    repro: |
      import torch
      x = torch.zeros(1, requires_grad=True)
      (first,) = torch.autograd.grad(x.logit(0.125), x, create_graph=True)
      assert torch.autograd.grad(first, x)[0] == 0

  logsumexp-16-bit-steps:
    ops: [logsumexp]
    dtypes: [float16, bfloat16]
    where: length(x, axis) > 1
    findings: [inaccurate]
    subjects: [out]
    ceiling: 2
    accuracy: native
    versions: ">=2.11"
    cause: >-
      It is composed of subtract, exp, sum, log and add, with a rounding to 16 bits after each.
    repro: |
      import torch
      x = torch.tensor([-0.703125, -0.68359375]).bfloat16()
      assert abs(x.logsumexp(0).item() - x.double().logsumexp(0).item()) < 1e-5

  logsumexp-gradient-from-rounded-result:
    ops: [logsumexp]
    dtypes: [float16, bfloat16]
    where: length(x, axis) > 1
    findings: [inaccurate]
    subjects: [grad_x, grad2_x, grad2_out]
    ceiling: 2
    accuracy: native
    versions: ">=2.11"
    cause: >-
      The backward is exp(x - result), so the rounding of a large 16-bit result becomes a factor.
    repro: |
      import torch
      x = torch.tensor([300.0, 300.0]).bfloat16().requires_grad_()
      assert torch.autograd.grad(x.logsumexp(0), x)[0].tolist() == [0.5, 0.5]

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

  losses-float16-terms-overflow:
    ops: [binary_cross_entropy_with_logits, adaptive_log_softmax_with_loss, linear_cross_entropy, kl_div,
      smooth_l1_loss]
    dtypes: [float16]
    data: largest > 500 or largest * x.size > 6e4
    findings: [non_finite]
    subjects: [out, output, loss]
    versions: ">=2.11"
    sometimes: true
    cause: >-
      Logits and losses are stored in float16 before the mean is taken, so one large term spoils a mean that would fit.
    repro: |
      import torch
      import torch.nn.functional as F
      x = torch.tensor([4e4, 0, 0, 0]).half()
      assert F.binary_cross_entropy_with_logits(x, torch.zeros_like(x), torch.full_like(x, 2)).isfinite()

  mse-loss-float16-square-overflows:
    ops: [mse_loss]
    dtypes: [float16]
    where: reduction == "mean"
    data: abs(x - target).max(initial=0) > 255
    findings: [non_finite]
    subjects: [out]
    versions: ">=2.11"
    sometimes: true
    cause: >-
      Each squared error is stored in float16 before the mean is taken, so one past 256 spoils a mean that would fit.
    repro: |
      import torch
      x = torch.tensor([300.0, 0]).half()
      assert torch.nn.functional.mse_loss(x, torch.zeros_like(x)).isfinite()

  mish-second-derivative-nan:
    ops: [mish]
    where: grad == 2
    data: x > 5
    findings: [non_finite]
    subjects: [grad2_x]
    versions: ">=2.11"
    cause: >-
      The differentiable backward takes log1p(exp(x)). Where exp overflows, past 11 in float16 and 88 in float32, its
      derivative is 0 times infinity.
    repro: |
      import torch
      import torch.nn.functional as F
      x = torch.tensor(100.0, dtype=torch.float32, requires_grad=True)
      (slope,) = torch.autograd.grad(F.mish(x), x, create_graph=True)
      (second,) = torch.autograd.grad(slope, x)
      assert second.isfinite()

  mode-nan-breaks-the-sort:
    ops: [mode]
    data: has_nan
    findings: [inaccurate]
    ceiling: 1e300
    versions: ">=2.11"
    cause: >-
      It sorts with a plain <, under which NaN leaves equal values apart, so a rarer value can win.
    repro: |
      import torch
      assert torch.tensor([1.0, 2.0, float("nan"), 2.0, 3.0]).mode().values == 2

  nanmean-16-bit-sum:
    ops: [nanmean]
    dtypes: [float16, bfloat16]
    where: length(x, axis) > 2
    findings: [inaccurate]
    subjects: [out]
    ceiling: 8
    accuracy: native
    versions: ">=2.11"
    cause: >-
      It is nansum divided by a count, and the sum is rounded to 16 bits in between.
    repro: |
      import torch
      x = torch.linspace(1, 2, 3000).bfloat16().reshape(-1, 3)
      assert torch.equal(x.nanmean(1), x.double().mean(1).bfloat16())

  nanmean-float16-count-overflows:
    ops: [nanmean]
    dtypes: [float16]
    where: length(x, axis) > 65504
    findings: [inaccurate]
    subjects: [out, grad_x]
    ceiling: 2100
    versions: ">=2.11"
    sometimes: true
    cause: >-
      The count is converted to float16 for the division, where past 65,504 it is infinite and the mean 0.
    repro: |
      import torch
      assert torch.full([70000, 2], 0.5).half().nanmean(0).all()

  nanmean-float16-sum-overflows:
    ops: [nanmean]
    dtypes: [float16]
    data: largest * length(x, axis) > 65504 or length(x, axis) > 65504
    findings: [non_finite]
    subjects: [out]
    versions: ">=2.11"
    cause: >-
      The sum is stored in float16 before it is divided, and overflows past 65,504.
    repro: |
      import torch
      assert torch.full([200], 400.0).half().nanmean() == 400

  nll-loss-channels-last-backward:
    ops: [nll_loss]
    where: grad and layout in ("channels_last", "transposed") and x.ndim == 4
    findings: [raised]
    error: grad_input must be contiguous
    versions: ">=2.11"
    cause: >-
      The backward allocates the gradient in the input's layout, and then demands that it be contiguous.
    repro: |
      import torch
      import torch.nn.functional as F
      x = torch.zeros(2, 3, 2, 2).to(memory_format=torch.channels_last).requires_grad_()
      F.nll_loss(x, torch.zeros(2, 2, 2).long()).backward()

  norm-float16-gradient-powers-out-of-range:
    ops: [vector_norm, dist]
    dtypes: [float16]
    where: grad and p in (3, 0.5, -1)
    findings: [non_finite, inaccurate]
    subjects: [grad_x, grad_y, grad2_x, grad2_y, grad2_out]
    ceiling: 600
    versions: ">=2.11"
    sometimes: true
    cause: >-
      The backward raises the elements and the norm to the power p - 1 separately, in float16.
    repro: |
      import torch
      x = torch.tensor([0.001, 1.0]).half().requires_grad_()
      assert torch.autograd.grad(torch.linalg.vector_norm(x, -1), x)[0].isfinite().all()

  norm-zero-order-no-gradient:
    ops: [vector_norm]
    where: grad and p == 0 and size == 0
    findings: [no_gradient]
    versions: ">=2.11"
    cause: >-
      The backward of the zero norm gives an undefined tensor in place of zeros.
    repro: |
      import torch
      x = torch.ones(0, requires_grad=True)
      torch.linalg.vector_norm(x, 0).backward()
      assert x.grad is not None

  normalize-16-bit-double-gradient-cancels:
    ops: [normalize]
    dtypes: [float16, bfloat16]
    where: grad == 2 and length(x, axis) == 1
    findings: [inaccurate]
    subjects: [grad2_x]
    ceiling: 600
    versions: ">=2.11"
    sometimes: true
    cause: >-
      The second derivative of x / |x| is composed of 16-bit terms of size 1 / x^2, which do not quite cancel.
    repro: |
      import torch
      x = torch.linspace(0.1, 0.5, 20)[:, None].bfloat16().requires_grad_()
      (first,) = torch.autograd.grad(torch.nn.functional.normalize(x, 3).sum(), x, create_graph=True)
      assert torch.autograd.grad(first.sum(), x)[0].abs().max() < 0.01

  norm-cubes-overflow:
    ops: [normalize, vector_norm, dist]
    dtypes: [float64, float32, bfloat16]
    where: p == 3
    data: largest > 5e11
    findings: [inaccurate, non_finite]
    subjects: [out]
    ceiling: 1e300
    versions: ">=2.11"
    sometimes: true
    cause: >-
      The norm adds up the cubes without scaling them, so it is infinite and the result is 0.
    repro: |
      import torch
      assert torch.nn.functional.normalize(torch.tensor([1e15]), 3, 0) == 1

  normalize-empty-maximum:
    ops: [normalize]
    where: p == inf and length(x, axis) == 0
    findings: [raised]
    error: does not have an identity
    versions: ">=2.11"
    cause: >-
      The maximum norm of an empty axis is refused, although the result would be empty too.
    repro: |
      import torch
      torch.nn.functional.normalize(torch.zeros(2, 0), torch.inf)

  norms-float16-second-derivative-overflows:
    ops: [dist, normalize, vector_norm]
    dtypes: [float16]
    where: grad == 2
    findings: [non_finite]
    subjects: [grad2_x, grad2_y, grad2_out]
    versions: ">=2.11"
    sometimes: true
    cause: >-
      The double backward holds powers of the reciprocal norm in float16, up to the fifth, which overflow from a norm of
      0.1 down.
    repro: |
      import torch
      x = torch.tensor([0.02]).half().requires_grad_()
      (first,) = torch.autograd.grad(torch.nn.functional.normalize(x, 3, 0), x, create_graph=True)
      assert torch.autograd.grad(first, x)[0].isfinite()  # 0

  normalize-float16-epsilon:
    ops: [normalize]
    dtypes: [float16]
    where: eps == 1e-12 and size > 0
    data: >-
      ~np.atleast_1d(x).any(axis, keepdims=True)
    findings: [non_finite]
    versions: ">=2.11"
    cause: >-
      The default eps is zero in float16, so a vector of zeros gives NaN.
    repro: |
      import torch
      assert torch.nn.functional.normalize(torch.zeros(1, 2).half()).isfinite().all()

  normalize-float16-gradient-powers:
    ops: [normalize]
    dtypes: [float16]
    where: grad and p == 3
    data: largest > 100 or largest < 0.05
    findings: [non_finite, inaccurate]
    subjects: [grad_x, grad2_x, grad2_out]
    ceiling: 500
    versions: ">=2.11"
    sometimes: true
    cause: >-
      The norm's backward raises the input and the norm to p - 1 in float16 before it divides them.
    repro: |
      import torch
      x = torch.full((1, 2), 300.0).half().requires_grad_()
      torch.nn.functional.normalize(x, 3)[0, 0].backward()
      assert x.grad.isfinite().all()

  normalize-second-derivative-nan-at-zero:
    ops: [normalize]
    where: grad == 2 and ndim > 0
    data: (x == 0).all(axis, keepdims=True)
    findings: [non_finite]
    subjects: [grad2_x]
    versions: ">=2.11"
    sometimes: true
    cause: >-
      The norm's double backward divides by a norm of 0, although the clamp at eps leaves the op linear there.
    repro: |
      import torch
      x = torch.zeros(4, requires_grad=True)
      (first,) = torch.autograd.grad(torch.nn.functional.normalize(x, dim=0, eps=1.0).sum(), x, create_graph=True)
      assert torch.autograd.grad(first.sum(), x)[0].isfinite().all()

  normalize-float16-norm-range:
    ops: [normalize]
    dtypes: [float16]
    where: size > 0
    data: abs(np.log2(np.linalg.norm(np.atleast_1d(x), p, axis, keepdims=True))) > 13
    findings: [inaccurate]
    subjects: [out, grad_x]
    ceiling: 3e3
    versions: ">=2.11"
    cause: >-
      The norm is stored in float16, where it overflows or is subnormal, and then divides the input.
    repro: |
      import torch
      assert torch.nn.functional.normalize(torch.full((1, 4), 4e4).half())[0, 0] == 0.5

  one-hot-only-int64:
    ops: [one_hot]
    dtypes: [int32]
    findings: [raised]
    error: only applicable to index tensor
    versions: ">=2.11"
    cause: >-
      The labels must be int64.
    repro: |
      import torch
      torch.nn.functional.one_hot(torch.zeros(1, dtype=torch.int32), 2)

  pad-refuses-no-channels:
    ops: [pad]
    checks: [zero_size]
    where: mode in ("reflect", "replicate")
    findings: [raised]
    error: possibly 0 batch size
    versions: ">=2.11"
    cause: >-
      In these modes only the batch may be empty.
    repro: |
      import torch
      torch.nn.functional.pad(torch.ones(2, 0, 5, 4), (1, 1, 1, 1), "replicate")

  pad-replicate-gradient-sums-in-16-bits:
    ops: [pad]
    dtypes: [float16, bfloat16]
    where: grad and mode == "replicate" and max(pad) > 3
    findings: [inaccurate]
    subjects: [grad_x]
    ceiling: 10
    versions: ">=2.11"
    sometimes: true
    cause: >-
      Each copy of an edge is added into the 16-bit gradient, with a rounding every time.
    repro: |
      import torch
      import torch.nn.functional as F
      x = torch.ones(1, 1, 1, dtype=torch.bfloat16, requires_grad=True)
      assert torch.autograd.grad(F.pad(x, [0, 999], "replicate").sum(), x)[0] == 1000

  pool-refuses-no-channels:
    ops: [adaptive_avg_pool3d, avg_pool2d, linear_interp, max_pool2d_with_index, max_pool3d_with_index, pool3d,
      unfold_im2col, upsample, nearest_interp, upsample_same_size]
    checks: [zero_size]
    where: C == 0
    findings: [raised]
    versions: ">=2.11"
    cause: >-
      Only the batch may be empty.
    repro: |
      import torch
      torch.nn.functional.avg_pool2d(torch.zeros(2, 0, 4, 4), 2)

  pow-scalar-rounded-to-16-bits:
    ops: [pow]
    kernels: [torch_scalar]
    dtypes: [float16, bfloat16]
    where: scalar_y == 2.3
    findings: [inaccurate, non_finite]
    subjects: [out]
    ceiling: 60
    versions: ">=2.11"
    cause: >-
      The exponent is rounded to the tensor's type, and the power magnifies that error by log(x).
    repro: |
      import torch
      assert abs(torch.tensor(2.0**50).bfloat16() ** 2.3 / 2.0**115 - 1) < 0.01

  pow-scalar-roots-of-negative-limits:
    ops: [pow]
    kernels: [torch, torch_scalar]
    where: scalar_y in (0.5, -0.5) or numbers
    data: np.isneginf(x) | (x == 0)
    findings: [non_finite]
    subjects: [out]
    versions: ">=2.11"
    cause: >-
      These exponents go to sqrt and rsqrt, which differ from the power at -inf and -0. A tensor exponent does not.
    repro: |
      import torch
      x = torch.tensor(-torch.inf)
      assert x**0.5 == x ** torch.tensor(0.5)

  pow-gradient-overflows-early:
    ops: [pow]
    kernels: [torch, torch_scalar]
    dtypes: [float32, float16, bfloat16]
    where: grad
    data: dtype == "float16" or (abs(out) > 1e30).any() or smallest < 1e-6
    findings: [non_finite]
    subjects: [grad_x, grad_y, grad2_x, grad2_y, grad2_out]
    versions: ">=2.11"
    cause: >-
      The backward stores y * x ** (y - 1) and x ** y * log(x), which overflow although the gradient fits.
    repro: |
      import torch
      x = torch.tensor(2.0, requires_grad=True)
      assert torch.autograd.grad(x ** torch.tensor(125.0), x, torch.tensor(0.01))[0].isfinite()  # 2.7e37

  pow-second-derivative-at-exponent-zero:
    ops: [pow]
    dtypes: [float64, float32]
    where: grad == 2
    data: y == 0
    findings: [inaccurate]
    subjects: [grad2_y]
    ceiling: 1e300
    versions: ">=2.11"
    cause: >-
      Where y is 0, pow_backward_self selects a constant 0, so the derivative of that gradient by y is 0 for 1 / x.
    repro: |
      import torch
      x, y = torch.tensor(2.0, requires_grad=True), torch.tensor(0.0, requires_grad=True)
      (slope,) = torch.autograd.grad(x**y, x, create_graph=True)
      assert torch.autograd.grad(slope, y)[0] == 0.5

  pow-gradient-rounds-exponent:
    ops: [pow]
    kernels: [torch]
    dtypes: [float16, bfloat16]
    where: grad
    findings: [inaccurate, scale]
    subjects: [grad_x, grad2_x, grad2_y, grad2_out]
    ceiling: 600
    versions: ">=2.11"
    cause: >-
      The backward rounds y - 1 to 16 bits, and the power magnifies that error by log(x).
    repro: |
      import torch
      x, y = torch.tensor(2.0, dtype=torch.bfloat16, requires_grad=True), torch.tensor(-64.5).bfloat16()
      x, y = x / 2**40, y / 2**15
      assert abs(torch.autograd.grad(x**y, x)[0] / (y.double() * x.double() ** (y.double() - 1)) - 1) < 0.02

  products-16-bit-double-gradient-cancels:
    ops: [prod, cumprod]
    dtypes: [float16, bfloat16]
    where: grad == 2
    findings: [inaccurate, non_finite]
    subjects: [grad2_x]
    ceiling: 3000
    versions: ">=2.11"
    sometimes: true
    cause: >-
      The backward divides the product by each factor, so its own derivative cancels between terms rounded to 16 bits.
      They grow as the inverse square of a small factor, and may overflow float16.
    repro: |
      import torch
      x = torch.linspace(1, 2, 600).bfloat16().reshape(-1, 2).requires_grad_()
      (gradient,) = torch.autograd.grad(x.prod(1).sum(), x, create_graph=True)
      assert not torch.autograd.grad(gradient[:, 0].sum(), x)[0][:, 0].any()  # a product is linear in each factor

  put-along-axis-gradient-counts-self:
    ops: [put_along_axis]
    where: grad and reduce in ("amax", "amin") and not include_self
    data: np.isin(source, x)
    findings: [inaccurate]
    subjects: [grad_source]
    ceiling: 1e300
    versions: ">=2.11"
    cause: >-
      scatter_reduce divides the gradient among the ties, and an element of x that equals the result counts as one of
      them though it was left out.
    repro: |
      import torch
      source = torch.zeros(1, requires_grad=True)
      out = torch.zeros(1).scatter_reduce(0, torch.tensor([0]), source, "amax", include_self=False)
      assert torch.autograd.grad(out, source)[0] == 1

  put-along-axis-gradient-duplicates:
    ops: [put_along_axis]
    where: grad and not distinct and reduce == "assign"
    findings: [inaccurate]
    subjects: [grad_source, grad2_out]
    ceiling: 1e300
    versions: ">=2.11"
    cause: >-
      scatter's backward gathers the upstream gradient for every value, also for those that another overwrote. The
      manual warns of it.
    repro: |
      import torch
      source = torch.tensor([3.0, 4.0], requires_grad=True)
      assert torch.autograd.grad(torch.zeros(2).scatter(0, torch.tensor([1, 1]), source).sum(), source)[0].sum() == 1

  put-along-axis-float16-product-underflows:
    ops: [put_along_axis]
    dtypes: [float16]
    where: grad and reduce == "mul"
    data: ((out != 0) & (abs(out) < 1e-4)).any()
    findings: [inaccurate]
    subjects: [grad_x, grad_source, grad2_x, grad2_source, grad2_out]
    ceiling: 2000
    versions: ">=2.11"
    sometimes: true
    cause: >-
      The backward divides the stored product by each factor. A product that is subnormal in float16 has lost its
      digits, though the quotient is normal.
    repro: |
      import torch
      x, source = (torch.tensor([1e-4]).half().requires_grad_() for _ in range(2))
      assert torch.autograd.grad(x.scatter_reduce(0, torch.zeros(1).long(), source, "prod"), source)[0] > 0  # 1e-4

  qr-gradient-divides-by-last-pivot:
    ops: [qr]
    where: grad and 0 < x.shape[-2] <= x.shape[-1]
    data: x.size > 0 and (abs(r[..., -1, x.shape[-2] - 1]) < abs(r).max((-2, -1)) / 50)[..., None, None]
    findings: [inaccurate]
    subjects: [grad_x, grad2_x, grad2_q, grad2_r]
    ceiling: 1e7
    versions: ">=2.11"
    sometimes: true
    cause: >-
      The backward solves with R. A square Q does not depend on R's last pivot, so the terms that it divides cancel, and
      a second derivative loses twice as many digits as that pivot is small.
    repro: |
      import torch
      x = torch.tensor([[3, 1], [6, 2 + 2**-10]], requires_grad=True)
      (first,) = torch.autograd.grad(torch.linalg.qr(x).Q[0, 1], x, create_graph=True)
      assert torch.autograd.grad(first.sum(), x)[0].abs().max() < 0.01  # 0.006

  roi-align-torchvision-empty-image:
    ops: [roi_align]
    checks: [zero_size]
    where: H * W == 0
    findings: [non_finite, inaccurate, unwritten, crashed]
    ceiling: 1e300
    sometimes: true
    versions: ">=2.11"
    cause: >-
      torchvision clamps a sample to row height - 1 and column width - 1. In an image with no pixels one of those is -1,
      so it reads the memory around the image.
    repro: |
      import torch, torchvision
      image = torch.full((64,), 7.0).as_strided((1, 1, 0, 4), (4, 4, 4, 1), 32)
      assert not torchvision.ops.roi_align(image, torch.tensor([[0.0, 0, 0, 1, 0]]), 1, sampling_ratio=1).any()

  roi-align-torchvision-float16-arithmetic:
    ops: [roi_align]
    dtypes: [float16]
    findings: [inaccurate, non_finite, bias, scale]
    ceiling: 1e4
    versions: ">=2.11"
    sometimes: true
    cause: >-
      torchvision computes positions and sums a bin's samples in float16, so a long sum stalls or overflows.
    repro: |
      import torch
      from torchvision.ops import roi_align
      assert roi_align(torch.ones(1, 1, 64, 64).half(), torch.tensor([[0, 0, 0, 64, 64]]).half(), 1) == 1

  roi-pool-torchvision-float64-starts-from-float32-limit:
    ops: [roi_pool]
    dtypes: [float64]
    data: out < -3e38
    findings: [inaccurate]
    ceiling: 2e16
    versions: ">=2.11"
    sometimes: true
    cause: >-
      torchvision starts from -FLT_MAX in float64 too, and gives that for a bin of smaller numbers.
    repro: |
      import torch
      from torchvision.ops import roi_pool
      x = torch.full((1, 1, 1, 1), -1e40, dtype=torch.float64)
      assert roi_pool(x, torch.zeros(1, 5).double(), 1) == x

  roi-pool-torchvision-skips-nan-and-minus-infinity:
    ops: [roi_pool]
    where: values.startswith(("nan_", "-inf_")) or values == "pairs"
    findings: [non_finite]
    sometimes: true
    versions: ">=2.11"
    cause: >-
      torchvision starts from -FLT_MAX and keeps what is greater, so it passes over NaN and -inf.
    repro: |
      import torch
      from torchvision.ops import roi_pool
      assert roi_pool(torch.full((1, 1, 1, 1), torch.nan), torch.zeros(1, 5), 1).isnan()

  round-decimals-overflow:
    ops: [round]
    dtypes: [float64, float32, bfloat16]
    where: decimals > 0
    data: abs(x) > 1e30
    findings: [non_finite]
    subjects: [out]
    versions: ">=2.11"
    cause: >-
      x is multiplied by the power of ten even where it is a whole number already, and overflows.
    repro: |
      import torch
      assert torch.tensor(1e37).round(decimals=2).isfinite()

  scaled-matmul-refuses-stride-of-one-scale:
    ops: [scaled_matmul_fp8]
    where: scale_a.ndim == 2 and not contiguous
    findings: [raised]
    error: .stride(1) to be 1
    versions: ">=2.11"
    sometimes: true
    cause: >-
      It checks the stride of an axis of length 1, which contiguous() leaves as it is.
    repro: |
      import torch
      a, scale = torch.ones(16, 16).to(torch.float8_e4m3fn), torch.ones(1, 16)
      torch._scaled_mm(a, a.t(), scale.t(), scale, out_dtype=torch.bfloat16)

  scatter-prod-16-bit-double-gradient:
    ops: [put_along_axis]
    dtypes: [float16, bfloat16]
    where: grad == 2 and reduce == "mul"
    findings: [inaccurate, non_finite]
    subjects: [grad2_x, grad2_source]
    ceiling: 3000
    versions: ">=2.11"
    sometimes: true
    cause: >-
      The backward divides the product by each factor, so its own derivative cancels between terms rounded to 16 bits.
    repro: |
      import torch
      x = torch.linspace(1, 2, 64).bfloat16().requires_grad_()
      out = x.scatter_reduce(0, torch.arange(64), torch.full_like(x, 1.3), "prod")
      (first,) = torch.autograd.grad(out.sum(), x, create_graph=True)
      assert not torch.autograd.grad(first.sum(), x)[0].any()

  sign-drops-nan:
    ops: [sign]
    dtypes: [float64, float32, float16, bfloat16]
    data: np.isnan(x)
    findings: [non_finite]
    subjects: [out]
    versions: ">=2.11"
    cause: >-
      It is (0 < x) - (x < 0), which is 0 for NaN.
    repro: |
      import torch
      assert torch.tensor(float("nan")).sign().isnan()

  silu-mish-16-bit-second-derivative:
    ops: [mish, silu, swiglu]
    dtypes: [float16, bfloat16]
    where: grad == 2
    data: x > 3
    findings: [inaccurate]
    subjects: [grad2_x]
    ceiling: 12
    versions: ">=2.11"
    sometimes: true
    cause: >-
      The double backward is composed of 16-bit ops. The sigmoid rounds to 1, and x multiplies that error.
    repro: |
      import torch
      import torch.nn.functional as F
      x = torch.tensor(9.0, dtype=torch.float16, requires_grad=True)
      (slope,) = torch.autograd.grad(F.silu(x), x, create_graph=True)
      (second,) = torch.autograd.grad(slope, x)
      assert second < -4e-4  # -8.6e-4

  sinc-16-bit-gradient:
    ops: [sinc]
    dtypes: [float16, bfloat16]
    where: grad and values != "all_zero"
    findings: [inaccurate, bias, scale]
    subjects: [grad_x, grad2_x, grad2_out]
    ceiling: 1e4
    versions: ">=2.11"
    cause: >-
      The backward is (pi x cos(pi x) - sin(pi x)) / (pi x^2) in 16-bit steps. It cancels for a small x, loses the phase
      of pi x for a large one, and is 0 where the divisor leaves float16's range.
    repro: |
      import torch
      x = torch.tensor(200.0, dtype=torch.float16, requires_grad=True)
      (slope,) = torch.autograd.grad(torch.sinc(x), x)
      assert abs(slope - 1 / 200) < 1e-4

  sinc-float16-gradient-overflows:
    ops: [sinc]
    dtypes: [float16]
    where: grad
    data: (abs(x) > 100) | (abs(x) < 0.1)
    findings: [non_finite]
    subjects: [grad_x, grad2_x, grad2_out]
    versions: ">=2.11"
    cause: >-
      The backward stores pi x in float16, where it overflows past 20,850, and the sine of infinity is NaN. The double
      backward divides by pi x^2, which underflows for a small x.
    repro: |
      import torch
      x = torch.tensor(30000.0, dtype=torch.float16, requires_grad=True)
      (slope,) = torch.autograd.grad(torch.sinc(x), x)
      assert slope.isfinite()  # 1 / 30000

  sinc-gradient-cancels-near-zero:
    ops: [sinc]
    dtypes: [float64, float32]
    where: grad
    data: abs(x) < 0.5
    findings: [inaccurate]
    subjects: [grad_x, grad2_x, grad2_out]
    ceiling: 1e300
    versions: ">=2.11"
    cause: >-
      The backward takes pi x cos(pi x) - sin(pi x), which cancels for a small x.
    repro: |
      import torch
      x = torch.tensor(0.0001, dtype=torch.float32, requires_grad=True)
      (slope,) = torch.autograd.grad(torch.sinc(x), x)
      assert abs(slope / -3.2899e-4 - 1) < 0.01

  sinc-nan-near-largest:
    ops: [sinc]
    dtypes: [float64, float32, bfloat16]
    data: abs(x) > 1e38
    findings: [non_finite]
    subjects: [out]
    versions: ">=2.11"
    cause: >-
      pi * x overflows, and the sine of infinity is NaN.
    repro: |
      import torch
      assert torch.sinc(torch.tensor(2e38)).isfinite()

  sinc-second-derivative-nan-at-zero:
    ops: [sinc]
    where: grad == 2
    data: x == 0
    findings: [non_finite]
    subjects: [grad2_x, grad2_out]
    versions: ">=2.11"
    cause: >-
      The backward masks its 0 / 0 at zero with a where, whose other branch is still differentiated.
    repro: |
      import math
      import torch
      x = torch.tensor(0.0, dtype=torch.float64, requires_grad=True)
      (slope,) = torch.autograd.grad(torch.sinc(x), x, create_graph=True)
      (second,) = torch.autograd.grad(slope, x)
      assert abs(second + math.pi**2 / 3) < 1e-12

  smooth-l1-loss-float16-terms-underflow:
    ops: [smooth_l1_loss]
    dtypes: [float16]
    where: reduction == "sum"
    data: largest < 0.02
    findings: [inaccurate]
    subjects: [out]
    ceiling: 15
    versions: ">=2.11"
    sometimes: true
    cause: >-
      Each loss is stored in float16 before the sum, and underflows.
    repro: |
      import torch
      import torch.nn.functional as F
      x = torch.full((10000,), 2e-4).half()
      assert F.smooth_l1_loss(x, x * 0, reduction="sum") > 1e-4

  soft-cross-entropy-float16-sum-overflows:
    ops: [soft_cross_entropy]
    dtypes: [float16]
    data: largest * x.size > 6e4
    findings: [non_finite]
    subjects: [out]
    versions: ">=2.11"
    cause: >-
      The weighted log-probabilities and their sum are stored in float16 before the mean divides it.
    repro: |
      import torch
      x, target = torch.zeros(100000, 2).half(), torch.full((100000, 2), 0.5).half()
      assert torch.nn.functional.cross_entropy(x, target).isfinite()

  softplus-overflows-below-threshold:
    ops: [softplus]
    where: threshold > 88
    data: beta * x > 40
    findings: [non_finite]
    subjects: [out, grad_x, grad2_x, grad2_out]
    versions: ">=2.11"
    cause: >-
      Both directions take exp(beta * x), and only the threshold keeps that from overflowing.
    repro: |
      import torch
      assert torch.nn.functional.softplus(torch.tensor(100.0), threshold=200) == 100

  softplus-second-derivative-tail:
    ops: [softplus]
    where: grad == 2
    data: x * beta > 1
    findings: [inaccurate]
    subjects: [grad2_x]
    ceiling: 1e300
    versions: ">=2.11"
    cause: >-
      The double backward takes s * (1 - s) of the rounded sigmoid, which cancels for a positive x.
    repro: |
      import torch
      import torch.nn.functional as F
      x = torch.tensor(18.0, dtype=torch.float32, requires_grad=True)
      (slope,) = torch.autograd.grad(F.softplus(x), x, create_graph=True)
      (second,) = torch.autograd.grad(slope, x)
      assert second > 0  # 1.5e-8

  std-double-gradient-nan-at-zero:
    ops: [std]
    where: grad == 2 and size > 0
    data: (np.ptp(x, axis if x.ndim else None) == 0).any()
    findings: [non_finite]
    subjects: [grad2_x, grad2_out]
    versions: ">=2.11"
    sometimes: true
    cause: >-
      The backward divides by a result of 0 and masks the quotient afterwards, so its own derivative is 0 / 0.
    repro: |
      import torch
      x, upstream = torch.ones(1, requires_grad=True), torch.ones((), requires_grad=True)
      (gradient,) = torch.autograd.grad(x.std(correction=0), x, upstream, create_graph=True)
      assert torch.autograd.grad(gradient.sum(), upstream)[0] == 0

  svdvals-second-derivative-nan-at-low-rank:
    ops: [svdvals]
    where: grad == 2 and size > 0
    data: (abs(np.diff(out, append=0)) <= 1e-6 * out[..., :1]).any(-1)[..., None, None]
    findings: [non_finite]
    subjects: [grad2_x]
    versions: ">=2.11"
    sometimes: true
    cause: >-
      The double backward divides by each singular value and by their differences, even for those that get no gradient.
    repro: |
      import torch
      x = torch.tensor([[1.0, 2, 3], [0, 0, 0]], requires_grad=True)
      (first,) = torch.autograd.grad(torch.linalg.svdvals(x)[0], x, create_graph=True)
      assert torch.autograd.grad(first[0, 0], x)[0].isfinite().all()

  svd-complex-second-derivative-of-large-values:
    ops: [svd, svdvals]
    dtypes: [complex64]
    where: grad == 2
    data: largest > 30
    findings: [inaccurate]
    subjects: [grad2_x]
    ceiling: 100
    versions: ">=2.11"
    sometimes: true
    cause: >-
      The error grows as the square of the singular values, and is the whole result from a few thousand on. svd_backward
      divides by the differences of those squares, but by 1 on the diagonal, where imaginary terms should cancel.
    repro: |
      import torch
      torch.manual_seed(0)
      x, tangent = torch.randn(2, 64, 3, 5, dtype=torch.complex64)
      def second(x):
          (first,) = torch.autograd.grad(torch.linalg.svdvals(x.requires_grad_()).sum(), x, create_graph=True)
          return torch.autograd.grad(first, x, tangent.to(x.dtype))[0]
      assert (second(512 * x) - second(512 * x.cdouble())).abs().max() < 1e-6  # the elements are about 1e-3

  swiglu-float16-second-derivative-underflows:
    ops: [swiglu]
    dtypes: [float16]
    where: grad == 2
    data: x < -9
    findings: [inaccurate]
    subjects: [grad2_x, grad2_y, grad2_out]
    ceiling: 1000
    versions: ">=2.11"
    sometimes: true
    cause: >-
      silu(x) and its slope are stored in float16, where they are subnormal below x = -12, before y scales them up
      again.
    repro: |
      import torch
      x, y, upstream = (torch.tensor(each).half().requires_grad_() for each in (-22.0, 30000.0, 1.0))
      (slope,) = torch.autograd.grad(torch.nn.functional.silu(x) * y, x, upstream, create_graph=True)
      assert torch.autograd.grad(slope, upstream)[0] < 0  # -0.00018

  unary-float16-gradient-overflows-early:
    ops: [digamma, reciprocal, rsqrt, tan]
    dtypes: [float16]
    where: grad
    findings: [non_finite]
    subjects: [grad_x, grad2_x, grad2_out]
    versions: ">=2.11"
    cause: >-
      The backward stores a factor in float16, where it overflows although the gradient fits: trigamma(x) for digamma,
      the result's square for reciprocal and tan, and its cube for rsqrt.
    repro: |
      import torch
      x = torch.tensor(0.002, dtype=torch.float16, requires_grad=True)
      (slope,) = torch.autograd.grad(x.reciprocal(), x, x.new_tensor(0.01))
      assert slope.isfinite()  # -2500

  vander-backward-raises:
    ops: [vander]
    where: grad
    findings: [raised]
    error: modified by an inplace operation
    versions: ">=2.11"
    cause: >-
      The forward overwrites the input of its cumprod with the result, so the backward refuses to run.
    repro: |
      import torch
      torch.vander(torch.ones(3, requires_grad=True)).sum().backward()

  vander-constant-is-detached:
    ops: [vander]
    where: grad and (M if n is None else n) < 2
    findings: [no_backward]
    versions: ">=2.11"
    cause: >-
      With fewer than two columns the result is never joined to x, so a backward raises where the gradient is 0.
    repro: |
      import torch
      torch.vander(torch.ones(3, requires_grad=True), 1).sum().backward()

  variance-gradient-from-rounded-mean:
    ops: [var, std]
    dtypes: [float32, float16, bfloat16]
    where: grad and size > 0
    data: length(x, axis) <= 3 or (x.std(axis if x.ndim else None) < abs(x.mean(axis if x.ndim else None)) / 4).any()
    findings: [inaccurate]
    subjects: [grad_x, grad2_x, grad2_out]
    ceiling: 3000
    versions: ">=2.11"
    cause: >-
      The backward subtracts a mean that is rounded to the storage type, which loses deviations that are small beside
      it.
    repro: |
      import torch
      x = torch.tensor([256.0, 258.0, 258.0]).bfloat16().requires_grad_()
      assert torch.autograd.grad(x.var(), x)[0][1] > 0  # 2 / 3

  std-gradient-of-rounding-noise:
    ops: [std]
    where: grad == 1 and size > 0
    data: np.ptp(x, axis if x.ndim else None, keepdims=True) == 0
    findings: [inaccurate]
    subjects: [grad_x]
    ceiling: 1e300
    versions: ">=2.11"
    sometimes: true
    cause: >-
      On a constant slice the deviations are the mean's rounding error. Where that makes the result tiny and not 0, the
      backward divides one by the other.
    repro: |
      import torch
      x = (torch.arange(1, 1000) / 7)[:, None].repeat(1, 8).requires_grad_()
      for row in x:
          row.std(correction=0).backward()
      assert abs(x.grad.sum(1)).max() < 1e-3

  std-float16-gradient-factor-underflows:
    ops: [std]
    dtypes: [float16]
    where: grad and size > 0
    data: x.std(axis if x.ndim else None, keepdims=True) * length(x, axis) > 1e4
    findings: [inaccurate]
    subjects: [grad_x, grad2_x, grad2_out]
    ceiling: 600
    versions: ">=2.11"
    sometimes: true
    cause: >-
      The backward divides the upstream gradient by the result and by the count in float16, where that is subnormal,
      before the deviations scale it up.
    repro: |
      import torch
      x = torch.tensor([-3000.0, 3000] * 4096).half().requires_grad_()
      assert abs(torch.autograd.grad(x.std(), x)[0][1] * 8192 - 1) < 0.05

  vision-torchvision-no-bfloat16:
    ops: [deform_conv2d, roi_align, roi_pool]
    dtypes: [bfloat16]
    findings: [unsupported]
    sometimes: true
    versions: ">=2.11"
    cause: >-
      torchvision has no bfloat16 kernel.

  xlogy-gradient-nan-at-origin:
    ops: [xlogy]
    where: grad
    data: (x == 0) & (y == 0)
    findings: [non_finite]
    subjects: [grad_y, grad2_x, grad2_y, grad2_out]
    versions: ">=2.11"
    cause: >-
      Where x is 0 the result is 0 for every y, but the backward gives x / y, which is NaN if y is 0 too.
    repro: |
      import torch
      y = torch.zeros((), requires_grad=True)
      assert torch.autograd.grad(torch.xlogy(torch.zeros(()), y), y)[0] == 0
