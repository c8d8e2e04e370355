# What torch gets wrong on the CPU. Each repro asserts the right behaviour, and so fails today.
version: 1
issues:
  adamw-fused-ignores-strides:
    ops: [adamw, adamw_amsgrad]
    kernels: [fused]
    where: not contiguous
    findings: [inaccurate, non_finite, bias, scale, out_of_bounds, crashed]
    ceiling: 1e300
    versions: ">=2.11"
    sometimes: true
    cause: >-
      The fused step walks each tensor's memory as if it were contiguous, and checks nothing. It pairs the wrong
      elements, writes between those of a strided parameter, and reads past an expanded gradient.
    repro: |
      import torch
      param = torch.zeros(2, 2, requires_grad=True)
      param.grad = torch.tensor([[0.0, 0.0], [1.0, 0.0]]).T
      torch.optim.AdamW([param], fused=True).step()
      assert param[0, 1] < 0

  adaptive-avg-pool2d-no-channels-backward:
    ops: [adaptive_avg_pool2d]
    checks: [zero_size]
    where: grad and C == 0
    findings: [raised]
    error: Expected grad_output to have non-zero size
    versions: ">=2.11"
    cause: >-
      The forward takes an input with no channels, and the backward refuses it.
    repro: |
      import torch
      torch.nn.functional.adaptive_avg_pool2d(torch.ones(1, 0, 3, 3, requires_grad=True), 2).sum().backward()

  adaptive-avg-pool3d-16-bit-sum:
    ops: [adaptive_avg_pool3d]
    dtypes: [float16, bfloat16]
    where: output_size != 1 and size > 0
    findings: [inaccurate, non_finite, bias, scale]
    subjects: [out]
    ceiling: 8
    accuracy: native
    versions: ">=2.11"
    cause: >-
      A bin is summed in the storage type, with a rounding for each element.
    repro: |
      import torch
      x = torch.tensor([256.0, 1.0, -256.0, 0.0]).bfloat16().repeat(2).view(1, 1, 1, 1, 8)
      assert (torch.nn.functional.adaptive_avg_pool3d(x, (1, 1, 2)) == 0.25).all()

  adaptive-avg-pool3d-16-bit-sum-stalls:
    ops: [adaptive_avg_pool3d]
    dtypes: [float16, bfloat16]
    where: output_size != 1 and size > 0
    data: terms > 128
    findings: [inaccurate, non_finite, bias, scale]
    subjects: [out]
    ceiling: 1000
    accuracy: native
    versions: ">=2.11"
    cause: >-
      A bin is summed in the storage type, so a long sum stalls or overflows. The average of 4,000 bfloat16 ones is
      0.064.
    repro: |
      import torch
      x = torch.ones(1, 1, 2, 2, 2000).bfloat16()
      assert (torch.nn.functional.adaptive_avg_pool3d(x, (1, 1, 2)) == 1).all()

  add-rounds-scalar-to-16-bits:
    ops: [increment]
    dtypes: [float16, bfloat16]
    where: value == 0.1
    findings: [inaccurate]
    ceiling: 300
    versions: ">=2.11"
    sometimes: true
    cause: >-
      The number is converted to the storage type before it is added, which shows where the sum cancels.
    repro: |
      import torch
      x = torch.tensor([-0.1]).half()
      assert x + 0.1 == (x.float() + 0.1).half()

  addmv-16-bit-column-major:
    ops: [addmv]
    dtypes: [float16, bfloat16]
    where: layout == "transposed" or K == 1
    findings: [inaccurate]
    subjects: [out]
    ceiling: 4
    accuracy: native
    versions: ">=2.11"
    cause: >-
      With a column-major matrix, gemv rounds both the product and beta times the input to 16 bits before it adds them.
    repro: |
      import torch
      mat = torch.tensor([[256.0, 256.0], [1.0, 1.0]]).bfloat16().T
      assert (torch.addmv(torch.full([2], -256.0).bfloat16(), mat, torch.ones(2).bfloat16()) == 1).all()

  atan-float16-second-derivative:
    ops: [atan]
    dtypes: [float16]
    where: grad == 2
    data: abs(x) > 10
    findings: [inaccurate]
    subjects: [grad2_x]
    ceiling: 100
    versions: ">=2.11"
    sometimes: true
    cause: >-
      The double backward divides by 1 + x * x twice in float16, and underflows before it multiplies by x.
    repro: |
      import torch
      x = torch.tensor(100.0, dtype=torch.float16, requires_grad=True)
      (slope,) = torch.autograd.grad(x.atan(), x, create_graph=True)
      (second,) = torch.autograd.grad(slope, x)
      assert second < 0  # -2e-6

  attention-infinite-logit-gives-zeros:
    ops: [attention]
    dtypes: [float16, bfloat16]
    data: has_inf
    findings: [non_finite, inaccurate]
    subjects: [out]
    ceiling: 1e4
    versions: ">=2.11"
    sometimes: true
    cause: >-
      In 16 bits the flash kernel's vector loop uses fexp_u20, which gives 0 for the NaN of inf - inf. The row then sums
      to 0, and is taken for a fully masked one.
    repro: |
      import torch
      key, value = torch.zeros(1, 1, 128, 8).half(), torch.ones(1, 1, 128, 8).half()
      key[0, 0, 0, 0] = torch.inf
      assert (torch.nn.functional.scaled_dot_product_attention(value, key, value) != 0).all()

  attention-backward-scales-logits-otherwise:
    ops: [attention]
    dtypes: [float32, float16, bfloat16]
    where: grad
    data: 2**22 < D * abs(query).max(initial=0) * abs(key).max(initial=0) <= 2**24
    findings: [inaccurate]
    subjects: [grad_query, grad_key, grad_value]
    ceiling: 16
    versions: ">=2.11"
    sometimes: true
    cause: >-
      The forward scales each finished logit, and the backward hands the scale to BLAS, which rounds it into the terms.
      The backward's weights then add up to as much as 1.4 in a row. A scale that is a power of two hides it, and how
      far they are off depends on the processor.
    repro: |
      import torch
      torch.manual_seed(0)
      query, key, value = ((torch.randn(1, 1, 16, 128) + 256).round().requires_grad_() for _ in range(3))
      torch.nn.functional.scaled_dot_product_attention(query, key, value).sum().backward()
      assert abs(value.grad[..., 0].sum() - 16) < 0.1

  attention-sums-a-group-in-16-bits:
    ops: [attention]
    dtypes: [float16, bfloat16]
    where: grad and G >= 32
    findings: [inaccurate]
    subjects: [grad_key, grad_value]
    ceiling: 20
    versions: ">=2.11"
    sometimes: true
    cause: >-
      The flash backward adds each query head's share to the 16-bit gradient of its key head, so the sum is rounded once
      for each head of the group.
    repro: |
      import torch
      import torch.nn.functional as F
      query, key = torch.zeros(1, 512, 1, 8).bfloat16(), torch.zeros(1, 1, 1, 8).bfloat16()
      value = torch.ones_like(key, requires_grad=True)
      F.scaled_dot_product_attention(query, key, value, enable_gqa=True).sum().backward()
      assert (value.grad == 512).all()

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

  batch-norm-16-bit-momentum:
    ops: [batch_norm]
    dtypes: [float16, bfloat16]
    where: training and momentum == 0.1
    findings: [bias]
    subjects: [new_mean, new_var]
    ceiling: 5
    versions: ">=2.11"
    sometimes: true
    cause: >-
      The momentum and its complement are rounded to the statistics' type, and in bfloat16 add up to 0.9985.
    repro: |
      import torch
      import torch.nn.functional as F
      mean = torch.linspace(1, 2, 128).bfloat16()
      before = mean.clone()
      F.batch_norm(before.repeat(2, 1), mean, torch.ones_like(mean), training=True)
      assert abs((mean.float() - before).mean()) < 5e-4

  batch-norm-backward-ignores-weight-strides:
    ops: [batch_norm]
    dtypes: [float64, float32]
    where: grad and "weight" in noncontiguous
    findings: [inaccurate, non_finite]
    subjects: [grad_x]
    ceiling: 1e300
    versions: ">=2.11"
    sometimes: true
    cause: >-
      With a contiguous input the backward takes a vectorised path, which reads the weight as if it were contiguous too.
    repro: |
      import torch
      x, weight = torch.randn(3, 5, requires_grad=True), torch.arange(10.0)[::2]
      upstream = torch.randn(3, 5)
      outs = (torch.nn.functional.batch_norm(x, None, None, each, training=True) for each in (weight, weight.contiguous()))
      assert torch.allclose(*(torch.autograd.grad(out, x, upstream)[0] for out in outs))

  channel-norms-16-bit-statistics:
    ops: [batch_norm, group_norm, instance_norm]
    dtypes: [float16, bfloat16]
    where: grad and x.size
    data: terms <= 4 or x.ndim == 2 or x.std() < abs(x.mean())
    findings: [inaccurate]
    subjects: [grad_x, grad_weight, grad2_x, grad2_weight, grad2_out]
    ceiling: 500
    versions: ">=2.11"
    cause: >-
      The mean and the reciprocal deviation are saved for the backward in 16 bits.
    repro: |
      import torch
      import torch.nn.functional as F
      x = torch.tensor([[[1000.0, 1000.5, 1000.5]]]).half().requires_grad_()
      (gradient,) = torch.autograd.grad(F.group_norm(x, 1)[0, 0, 0], x)
      assert gradient.abs().max() < 0.01

  conv-float16-input-gradient-sum:
    ops: [conv1d, conv2d, conv3d]
    dtypes: [float16, bfloat16]
    where: grad and np.prod(weight.shape[2:]) > 32
    findings: [inaccurate]
    subjects: [grad_x]
    ceiling: 30
    versions: ">=2.11"
    sometimes: true
    cause: >-
      Where oneDNN has no kernel for the type on this CPU, the fallback adds each tap's share into the 16-bit gradient.
    repro: |
      import torch
      x = torch.ones(1, 1, 8191, dtype=torch.float16, requires_grad=True)
      torch.nn.functional.conv1d(x, torch.ones(1, 1, 4096).half()).sum().backward()
      assert x.grad.max() == 4096

  conv-weight-gradient-16-bit-batch-sum:
    ops: [conv1d, conv2d, conv3d, conv2d_transpose, conv3d_transpose]
    dtypes: [float16, bfloat16]
    where: grad and B > 16
    findings: [inaccurate]
    subjects: [grad_weight, grad_bias]
    ceiling: 60
    versions: ">=2.11"
    sometimes: true
    cause: >-
      Where oneDNN has no kernel for the type on this CPU, the fallback adds one sample at a time into the 16-bit
      gradient.
    repro: |
      import torch
      torch.backends.mkldnn.enabled = False
      x, weight = torch.ones(5000, 1, 1, 1).half(), torch.ones(1, 1, 1, 1).half().requires_grad_()
      assert torch.autograd.grad(torch.nn.functional.conv2d(x, weight).sum(), weight)[0] == 5000

  conv-bfloat16-backward-corrupts-heap:
    ops: [conv3d]
    dtypes: [bfloat16]
    where: grad
    findings: [crashed]
    sometimes: true
    versions: ">=2.11"
    cause: >-
      oneDNN's AMX kernel for the weight's gradient, brgconv_bwd_w, corrupts the heap for a wide input with one channel.
      Its kernels for other instruction sets do not.
    repro: |
      import torch
      import torch.nn.functional as F
      for _ in range(50):
          x, weight = (torch.randn(each).bfloat16().requires_grad_() for each in ((1, 1, 2, 69, 133), (1, 1, 2, 3, 3)))
          F.conv3d(x, weight, torch.ones(1).bfloat16().requires_grad_()).sum().backward()

  conv-bfloat16-pairs-spread-nan:
    ops: [conv1d, conv2d, conv3d]
    dtypes: [bfloat16]
    where: C % 2
    data: has_nan or has_inf
    findings: [non_finite]
    subjects: [out]
    versions: ">=2.11"
    sometimes: true
    cause: >-
      oneDNN multiplies bfloat16 channels in pairs. An odd last one is loaded with whatever follows it in memory, under
      a weight of zero, so a NaN or an infinity in the next pixel gives NaN.
    repro: |
      import torch
      x = torch.ones(3, 3, 141).bfloat16()
      x[-1, -1, -1] = torch.nan
      assert torch.nn.functional.conv1d(x, torch.ones(7, 3, 3).bfloat16()).isnan().sum() == 7

  conv-transpose-bfloat16-odd-channels:
    ops: [conv2d_transpose, conv3d_transpose]
    dtypes: [bfloat16]
    where: C % 2 and (stride != 1 or layout in ("channels_last", "transposed"))
    data: has_nan or has_inf
    findings: [non_finite]
    subjects: [out]
    versions: ">=2.11"
    sometimes: true
    cause: >-
      With a stride or with channels last, oneDNN multiplies bfloat16 channels in pairs. It pairs an odd last one with
      the next pixel's first, under a weight of zero. A NaN or an infinity there spoils the outputs of the pixel before.
    repro: |
      import torch
      x, weight = torch.ones(2, 3, 3, 139).bfloat16(), torch.ones(3, 3, 3, 3).bfloat16()
      x[1, 0, 1, 46] = torch.nan
      assert torch.nn.functional.conv_transpose2d(x, weight, stride=(1, 3)).isnan().sum() == 27

  conv-transpose-16-bit-sum:
    ops: [conv2d_transpose, conv3d_transpose]
    dtypes: [float16, bfloat16]
    where: size > 0
    findings: [inaccurate, bias]
    subjects: [out]
    ceiling: 4
    accuracy: native
    versions: ">=2.11"
    sometimes: true
    cause: >-
      Where oneDNN has no kernel for the type, as without AVX-512, the fallback rounds each tap's product to 16 bits,
      and adds those and the bias in 16 bits.
    repro: |
      import os
      os.environ["ONEDNN_MAX_CPU_ISA"] = "AVX2"
      import torch
      x = torch.tensor([[[[1.0, 1, 256]]]]).bfloat16()
      assert torch.nn.functional.conv_transpose2d(x, torch.ones_like(x))[0, 0, 0, 2] == 258

  conv-transpose-float16-overflows-inside:
    ops: [conv2d_transpose, conv3d_transpose]
    dtypes: [float16]
    where: size > 0
    data: terms * largest**2 > 6e4
    findings: [non_finite]
    subjects: [out]
    versions: ">=2.11"
    sometimes: true
    cause: >-
      Where oneDNN has no float16, the fallback stores each tap's product in float16, where it overflows although the
      sum fits.
    repro: |
      import torch
      x, weight = torch.full((1, 1, 1, 2), 300.0).half(), torch.tensor([[[[300.0, -300]]]]).half()
      assert torch.nn.functional.conv_transpose2d(x, weight)[0, 0, 0, 1] == 0

  cosh-sinh-vector-overflow:
    ops: [cosh, sinh]
    dtypes: [float64, float32, bfloat16]
    data: abs(x) > 88
    findings: [non_finite]
    subjects: [out, grad_x, grad2_x, grad2_out]
    versions: ">=2.11"
    sometimes: true
    cause: >-
      The vector loop calls Sleef's cosh and sinh, which overflow where exp(|x|) does, though the result is half of
      that. The scalar tail does not.
    repro: |
      import torch
      assert torch.cosh(torch.full((33,), 89.0)).isfinite().all()  # 2.2e38

  cross-entropy-16-bit-softmax-sum:
    ops: [adaptive_log_softmax_with_loss, cross_entropy, linear_cross_entropy]
    dtypes: [float16, bfloat16]
    data: largest > 2
    findings: [inaccurate, bias]
    subjects: [out, output]
    ceiling: 60
    versions: ">=2.11"
    sometimes: true
    cause: >-
      log_softmax rounds its sum to 16 bits before it takes the logarithm, so a confident prediction's loss is lost.
    repro: |
      import torch
      import torch.nn.functional as F
      assert F.cross_entropy(torch.tensor([[0.0, -8.0]]).half(), torch.zeros(1).long()) > 3e-4

  dirichlet-no-16-bit:
    ops: [dirichlet]
    dtypes: [float16, bfloat16]
    findings: [unsupported]
    versions: ">=2.11"
    cause: The CPU sampler has only float32 and float64.

  eigvals-graded-matrix:
    ops: [eigvals]
    data: smallest < 1e-12
    findings: [raised]
    error: failed to converge
    versions: ">=2.11"
    sometimes: true
    cause: >-
      MKL's QR iteration stalls on a block whose entries are so small that their products underflow: under about 1e-162
      in float64. It scales only the whole matrix, so one large row leaves such a block as it is.
    repro: |
      import torch
      half = torch.logspace(-300, 0, 512, dtype=torch.float64)
      torch.linalg.eigvals(torch.cat([half, -half.flip(0)]).reshape(32, 32))

  embedding-gradient-16-bit-accumulation:
    ops: [embedding, embedding_scaled_grad]
    dtypes: [float16, bfloat16]
    where: grad and index.size > 4
    data: np.bincount(index.ravel() % V).max() > 4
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

  erf-16-bit-near-zero:
    ops: [erf]
    dtypes: [float16, bfloat16]
    data: abs(x) < 0.01
    findings: [inaccurate]
    subjects: [out]
    ceiling: 300
    versions: ">=2.11"
    sometimes: true
    cause: >-
      16-bit inputs go through Vectorized<float>::erf, which is 1 - p(t) * exp(-x * x). That has an absolute error of
      1e-7, and so loses small arguments.
    repro: |
      import torch
      assert torch.erf(torch.full((33,), 1e-10, dtype=torch.bfloat16))[0] > 0

  exponential-float16-zero:
    ops: [gumbel_softmax]
    dtypes: [float16]
    where: size > 1000   # it may strike any draw, but fewer hardly ever
    findings: [distribution, non_finite]
    versions: ">=2.11"
    sometimes: true
    cause: >-
      It draws exponential noise in float16, where about one draw in 30 million rounds to 0. Its logarithm is infinite.
    repro: &exponential-zero |
      import torch
      torch.manual_seed(0)
      assert all(torch.empty(2**22, dtype=torch.float16).exponential_().all() for _ in range(32))

  multinomial-exponential-float16-zero:
    ops: [multinomial]
    dtypes: [float16]
    where: size > 1000 and (num_samples == 1 or not replacement)
    findings: [distribution, non_finite]
    versions: ">=2.11"
    sometimes: true
    cause: >-
      It divides by exponential noise in float16, where about one draw in 30 million rounds to 0. A probability of 0 over
      that is NaN, which wins the argmax.
    repro: *exponential-zero

  fft-float64-prime-factors:
    ops: [fft, rfft]
    dtypes: [float64, complex128]
    where: >-
      any((n or length(x, axis)) % p == 0 and (n or length(x, axis)) > p
      for p in range(17, 150) if all(p % q for q in (2, 3, 5, 7, 11)))
    findings: [inaccurate]
    subjects: [out]
    ceiling: 5
    sometimes: true
    versions: ">=2.11"
    cause: >-
      On an Intel CPU with AVX-512, MKL's stage for a prime factor p from 17 to 149 takes its roots of unity at the
      angles 2 pi j k / p, without reducing j k modulo p. The rounding of those large angles costs up to hundreds of
      ulp.
    repro: |
      import numpy as np
      import torch
      x = np.random.default_rng(0).standard_normal(129) + 0j
      exact = np.fft.fft(x.astype(np.clongdouble))
      assert abs(torch.fft.fft(torch.tensor(x)).numpy() - exact).max() < 2e-15 * abs(exact).max()

  floor-divide-16-bit-steps:
    ops: [floor_divide]
    dtypes: [float16, bfloat16]
    findings: [inaccurate]
    ceiling: 4
    versions: ">=2.11"
    cause: >-
      x - fmod(x, y) and its quotient by y are each rounded to 16 bits, so a large result can be off by a whole number
      or more.
    repro: |
      import torch
      x, y = (torch.full((2,), each).bfloat16() for each in (2.03125, -0.0286865234375))
      assert (x // y)[0] == -71

  fmod-vector-nan:
    ops: [fmod]
    dtypes: [float64, float32, bfloat16]
    data: abs(x) > 1e37 * abs(y)
    findings: [non_finite]
    subjects: [out]
    versions: ">=2.11"
    sometimes: true
    cause: >-
      The vector loop calls Sleef's fmod, which gives NaN where the quotient overflows. The scalar tail does not.
    repro: |
      import torch
      assert torch.fmod(torch.full((33,), 2.0**120), torch.full((33,), 2.0**-20))[0] == 0

  gammainc-16-bit-gradient-cancels:
    ops: [gammainc, gammaincc]
    dtypes: [float16, bfloat16]
    where: grad
    data: np.fmax(x, y) > 100
    findings: [inaccurate, non_finite]
    subjects: [grad_y, grad2_y, grad2_out]
    ceiling: 1e300   # any number
    versions: ">=2.11"
    cause: >-
      The backward is exp((x - 1) * log(y) - y - lgamma(x)), with each of those large terms rounded to the storage type.
      Near x = y = 1000 no digit is left.
    repro: |
      import torch
      y = torch.tensor(1000.0, dtype=torch.bfloat16, requires_grad=True)
      assert abs(torch.autograd.grad(torch.special.gammainc(y.detach(), y), y)[0] - 0.01261461) < 1e-3

  gammainc-16-bit-gradient-rounds:
    ops: [gammainc, gammaincc]
    dtypes: [float16, bfloat16]
    where: grad
    findings: [inaccurate]
    subjects: [grad_y, grad2_y, grad2_out]
    ceiling: 20
    versions: ">=2.11"
    cause: >-
      The backward takes exp of a sum whose terms are each rounded to 16 bits.
    repro: |
      import torch
      x, y = torch.tensor(20.0).bfloat16(), torch.tensor(19.0).bfloat16().requires_grad_()
      assert abs(torch.autograd.grad(torch.special.gammainc(x, y), y)[0] / 0.0911231 - 1) < 0.02

  gammainc-16-bit-gradient-loses-digits:
    ops: [gammainc, gammaincc]
    dtypes: [float16, bfloat16]
    where: grad
    data: np.fmax(x, y) > 10
    findings: [inaccurate]
    subjects: [grad_y, grad2_y, grad2_out]
    ceiling: 5000
    versions: ">=2.11"
    cause: >-
      From x or y = 10 on, the rounded terms of the backward's exponent are large beside their sum.
    repro: |
      import torch
      x, y = torch.tensor(30.0).bfloat16(), torch.tensor(31.0).bfloat16().requires_grad_()
      assert abs(torch.autograd.grad(torch.special.gammainc(x, y), y)[0] / 0.0692 - 1) < 0.1

  gammainc-single-precision-pi:
    ops: [gammainc, gammaincc]
    dtypes: [float64]
    data: np.fmax(x, y) > 15
    findings: [inaccurate]
    subjects: [out]
    ceiling: 1e6
    versions: ">=2.11"
    cause: >-
      The expansion for x close to y and over 20 takes pi as a float, which leaves nine digits.
    repro: |
      import torch
      x = torch.tensor(30.0, dtype=torch.float64)
      assert abs(torch.special.gammainc(x, x) - 0.5242830138936801) < 1e-13

  gammainc-continued-fraction-drifts:
    ops: [gammainc, gammaincc]
    dtypes: [float64]
    data: (1.1 < y) & (y < 2) & (x < y)
    findings: [inaccurate]
    subjects: [out]
    ceiling: 4
    versions: ">=2.11"
    sometimes: true
    cause: >-
      Just past y = 1.1 the continued fraction converges slowly, and its forward recurrence adds up the roundings.
    repro: |
      import torch
      x, y = torch.tensor([1.1284792960637402, 1.1403239346601288], dtype=torch.float64)
      assert abs(torch.special.gammainc(x, y) - 0.6287129547048231) < 3e-15

  gather-expanded-int32-index:
    ops: [put_along_axis]
    where: grad and broadcast and x.ndim > 1 and axis % x.ndim == 0
    data: indices.shape != x.shape
    findings: [inaccurate, crashed]
    subjects: [grad_source]
    ceiling: 1e300
    versions: ">=2.11"
    sometimes: true
    cause: >-
      gather, which is scatter's backward, has a fast path for an index that is expanded along all but the first axis.
      That path reads an int32 index as int64.
    repro: |
      import torch
      x, index = torch.arange(6.0).reshape(3, 2), torch.tensor([[2], [1], [0]])
      assert torch.equal(x.gather(0, index.int().expand(3, 2)), x.gather(0, index.expand(3, 2)))

  gelu-overflow-near-largest:
    ops: [gelu]
    dtypes: [float32, bfloat16]
    where: approximate == "none"
    data: x > 1e38
    findings: [non_finite]
    subjects: [out]
    versions: ">=2.11"
    sometimes: true
    cause: >-
      oneDNN's AVX-512 kernel multiplies x by 1 + erf before it halves, so results above half the largest float32
      overflow. The tanh form does not go to oneDNN.
    repro: |
      import torch
      import torch.nn.functional as F
      assert F.gelu(torch.full((33,), 3e38)).isfinite().all()

  grid-sample-16-bit-positions:
    ops: [grid_sample]
    dtypes: [float16, bfloat16]
    where: size > 0
    findings: [inaccurate, non_finite, bias, scale]
    ceiling: 1e300
    versions: ">=2.11"
    cause: >-
      Positions are computed in the storage type, and so can be whole pixels off, or overflow float16 and give NaN
      weights. They are cast to int16 before the bounds check, so a far one wraps around and reads a pixel instead of
      the padding.
    repro: |
      import torch
      x, grid = (torch.arange(3000) % 2).view(1, 1, 1, -1).bfloat16(), torch.tensor([[[[0.5, 0]]]]).bfloat16()
      assert torch.nn.functional.grid_sample(x, grid, align_corners=False) == 0.5

  grid-sample-reflects-far-positions-inexactly:
    ops: [grid_sample]
    dtypes: [float32]
    where: padding_mode == "reflection"
    data: (abs(grid) > 1e4).any(-1)[:, None]
    findings: [inaccurate, non_finite]
    subjects: [out]
    ceiling: 1e6
    versions: ">=2.11"
    sometimes: true
    cause: >-
      The vectorized kernel reflects by `x - trunc(x / span) * span`, which is no exact remainder. Far outside the image
      it lands on any pixel, or outside, or overflows to NaN.
    repro: |
      import torch
      x, grid = torch.ones(1, 1, 4, 34), torch.full((1, 1, 1, 2), 3e38)
      assert torch.nn.functional.grid_sample(x, grid, "nearest", "reflection", align_corners=False) == 1

  group-norm-channels-last-variance:
    ops: [group_norm]
    where: layout == "channels_last" and x.size
    data: terms <= 4 or x.std() < abs(x.mean()) / 4
    findings: [inaccurate]
    subjects: [out]
    ceiling: 1e4
    versions: ">=2.11"
    cause: >-
      For a channels-last input the variance is taken as E[x^2] - E[x]^2, which cancels when the mean is large beside
      the spread.
    repro: |
      import torch
      import torch.nn.functional as F
      x = 1000 + torch.arange(8.0).reshape(1, 2, 2, 2) / 7
      out = F.group_norm(x.to(memory_format=torch.channels_last), 1)
      assert torch.allclose(out, F.group_norm(x, 1), atol=0.01)

  histogram-16-bit-steps:
    ops: [histogram]
    dtypes: [float16, bfloat16]
    where: size > 0
    findings: [inaccurate]
    ceiling: 1e6
    versions: ">=2.11"
    cause: >-
      Bin positions and counts are both worked out in 16 bits, so values land in other bins and counts stall.
    repro: |
      import torch
      assert torch.zeros(1000).bfloat16().histc(1) == 1000

  histogram-no-integer-kernel:
    ops: [histogram]
    dtypes: [int64]
    findings: [unsupported]
    versions: ">=2.11"
    cause: >-
      On the CPU, histc takes only floats.

  histogram-huge-integers-have-no-range:
    ops: [histogram]
    dtypes: [int64]
    where: min == max and x.size
    data: np.ptp(x.astype(float)) == 0 and abs(float(x.max())) >= 2**53
    findings: [raised]
    error: max must be larger than min
    versions: ">=2.11"
    sometimes: true
    cause: >-
      The range is widened by 1 as doubles, which does nothing past 2**53. That is refused before the dtype is.
    repro: |
      import torch
      assert torch.histc(torch.tensor([2**60, 2**60 + 1]), 2).sum() == 2

  index-add-16-bit-accumulation:
    ops: [index_add]
    dtypes: [float16, bfloat16]
    where: x.ndim == 1 or 0 < axis % x.ndim < x.ndim - 1 or alpha != 1
    findings: [inaccurate]
    subjects: [out]
    ceiling: 8
    accuracy: native
    versions: ">=2.11"
    cause: >-
      In a vector, along an inner axis of three or more, or with alpha, each slice is added into the 16-bit result in
      turn.
    repro: |
      import torch
      x, source = torch.zeros(2, 1, 2).bfloat16(), torch.ones(2, 1000, 2).bfloat16()
      assert x.index_add(1, torch.zeros(1000).long(), source)[0, 0, 0] == 1000

  index-add-16-bit-sum-stalls:
    ops: [index_add]
    dtypes: [float16, bfloat16]
    where: x.ndim == 1 or 0 < axis % x.ndim < x.ndim - 1 or alpha != 1
    data: terms > 128
    findings: [inaccurate]
    subjects: [out]
    ceiling: 1000
    accuracy: native
    versions: ">=2.11"
    cause: >-
      The sum is kept in the storage type, and stalls where an index comes hundreds of times.
    repro: |
      import torch
      index, ones = torch.zeros(1000, dtype=torch.long), torch.ones(1000).bfloat16()
      assert torch.zeros(1).bfloat16().index_add(0, index, ones) == 1000

  index-put-sums-in-16-bits:
    ops: [index_put]
    dtypes: [float16, bfloat16]
    where: accumulate and indices[0].size > 1
    findings: [inaccurate, bias, scale]
    subjects: [out]
    ceiling: 8
    accuracy: native
    versions: ">=2.11"
    cause: >-
      Each repeat of an index is added into the 16-bit result, with a rounding every time.
    repro: |
      import torch
      x, value = torch.zeros(1).bfloat16(), torch.ones(1000).bfloat16()
      assert x.index_put((torch.zeros(1000).long(),), value, accumulate=True)[0] == 1000

  index-put-16-bit-sum-stalls:
    ops: [index_put]
    dtypes: [float16, bfloat16]
    where: accumulate and indices[0].size > 1
    data: terms > 128
    findings: [inaccurate]
    subjects: [out]
    ceiling: 1000
    accuracy: native
    versions: ">=2.11"
    cause: >-
      The sum is kept in the storage type, and stalls where an index comes hundreds of times.
    repro: |
      import torch
      index, ones = torch.zeros(1000, dtype=torch.long), torch.ones(1000).bfloat16()
      assert torch.zeros(1).bfloat16().index_put((index,), ones, accumulate=True) == 1000

  instance-norm-channels-last-upstream:
    ops: [instance_norm]
    where: grad and N == 1 and "upstream" in noncontiguous
    findings: [inaccurate]
    subjects: [grad_x, grad_weight, grad_bias]
    ceiling: 1e300
    versions: ">=2.11"
    sometimes: true
    cause: >-
      With one sample, the upstream gradient is still channels-last after it is viewed as one batch. batch_norm's
      backward takes its format from the input alone, and reads it as contiguous.
    repro: |
      import torch
      x, upstream, bias = torch.randn(1, 4, 1, 2), torch.randn(1, 4, 1, 2), torch.zeros(4, requires_grad=True)
      out = torch.nn.functional.instance_norm(x, weight=torch.ones(4), bias=bias)
      out.backward(upstream.permute(0, 2, 3, 1).contiguous().permute(0, 3, 1, 2))
      assert torch.allclose(bias.grad, upstream.sum((0, 2, 3)))

  interpolate-16-bit-weights:
    ops: [linear_interp, upsample]
    dtypes: [float16, bfloat16]
    where: mode not in ("nearest", "area")
    findings: [inaccurate, bias]
    subjects: [out]
    ceiling: 2
    accuracy: native
    versions: ">=2.11"
    cause: >-
      Each weight is rounded to the storage type, and its complement is worked out from that and rounded again. They
      need not add up to 1.
    repro: |
      import torch
      x = torch.tensor([[[1.0, -2.0]]]).bfloat16()
      assert abs(torch.nn.functional.interpolate(x, 4, mode="linear", align_corners=True)[0, 0, 1]) < 1e-5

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

  layer-norm-16-bit-statistics:
    ops: [layer_norm]
    dtypes: [float16, bfloat16]
    where: grad and x.size
    data: N <= 4 or x.std() < abs(x.mean())
    findings: [inaccurate]
    subjects: [grad_x, grad_weight]
    ceiling: 8
    accuracy: native
    versions: ">=2.11"
    cause: >-
      The mean and the reciprocal deviation are saved for the backward in 16 bits.
    repro: |
      import torch
      import torch.nn.functional as F
      x = torch.tensor([1000.0, 1000.5, 1000.5]).half().requires_grad_()
      (gradient,) = torch.autograd.grad(F.layer_norm(x, [3], torch.ones(3).half())[0], x)
      assert gradient.abs().max() < 0.01

  lcm-least-integer-crashes:
    ops: [lcm]
    dtypes: [int64, int32]
    where: LEAST
    findings: [crashed]
    error: SIGFPE
    versions: ">=2.11"
    cause: >-
      calc_gcd can give -1 for the least integer, and dividing that integer by -1 traps.
    repro: |
      import torch
      torch.lcm(*torch.tensor([-(2**31), 215], dtype=torch.int32))

  lgamma-early-overflow:
    ops: [lgamma]
    dtypes: [float64, float32, bfloat16]
    data: abs(x) > 1e36
    findings: [non_finite]
    subjects: [out]
    versions: ">=2.11"
    sometimes: true
    cause: >-
      Sleef's Stirling series forms (x - 1/2) * log(x) before it subtracts x. That product overflows for results within
      1.2% of the largest float32, or 0.14% of the largest float64.
    repro: |
      import torch
      assert torch.lgamma(torch.full((33,), 4.07e36)).isfinite().all()  # 3.39e38

  logcumsumexp-gradient-from-rounded-result:
    ops: [logcumsumexp]
    dtypes: [float32, float16, bfloat16]
    where: grad
    data: largest > (16 if dtype == "float32" else 8)
    findings: [inaccurate]
    subjects: [grad_x, grad2_x, grad2_out]
    ceiling: 1e5
    versions: ">=2.11"
    cause: >-
      The backward is exp(x + a reversed logcumsumexp of log(upstream) - result), with each step in the storage type.
      The rounding of a large result so becomes a factor.
    repro: |
      import torch
      x = torch.tensor([300.0, 300.0]).bfloat16().requires_grad_()
      assert torch.autograd.grad(x.logcumsumexp(0).sum(), x)[0].tolist() == [1.5, 0.5]

  logcumsumexp-16-bit-gradient-steps:
    ops: [logcumsumexp]
    dtypes: [float16, bfloat16]
    where: grad
    findings: [inaccurate]
    subjects: [grad_x, grad2_x, grad2_out]
    ceiling: 100
    versions: ">=2.11"
    sometimes: true
    cause: >-
      The backward rounds each of its steps, which shows in 16 bits for a small result too.
    repro: |
      import torch
      x = torch.zeros(61).bfloat16().requires_grad_()
      assert abs(torch.autograd.grad(x.logcumsumexp(0)[-1], x)[0][0].item() * 61 - 1) < 0.01

  log-softmax-16-bit-sum:
    ops: [log_softmax]
    dtypes: [float16, bfloat16]
    where: x.ndim > 0 and axis % x.ndim == x.ndim - 1
    findings: [inaccurate, bias]
    subjects: [out]
    ceiling: 4
    versions: ">=2.11"
    cause: >-
      Over the last axis, the sum of exponentials and its logarithm are each rounded to 16 bits.
    repro: |
      import torch
      x = torch.tensor([3.0, 0.0]).half()
      assert x.log_softmax(0)[0] == x.double().log_softmax(0)[0].half()

  log-softmax-16-bit-sum-loses-small-results:
    ops: [log_softmax]
    dtypes: [float16, bfloat16]
    where: x.ndim > 0 and axis % x.ndim == x.ndim - 1
    data: out > -1
    findings: [inaccurate]
    subjects: [out]
    ceiling: 4000
    versions: ">=2.11"
    cause: >-
      The sum of exponentials is rounded to 16 bits, which is large beside a result near 0.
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

  logit-16-bit-eps-lost:
    ops: [logit]
    dtypes: [float16, bfloat16]
    where: eps == 1e-6
    findings: [non_finite]
    subjects: [out, grad_x, grad2_x, grad2_out]
    versions: ">=2.11"
    cause: >-
      1 - eps is rounded to 16 bits, where it is 1, so nothing is clipped at the upper end.
    repro: |
      import torch
      assert torch.tensor(1.0).half().logit(1e-6).isfinite()  # 13.8

  logit-16-bit-gradient-at-rounded-eps:
    ops: [logit]
    dtypes: [float16, bfloat16]
    where: grad and eps
    data: abs(x / eps - 1) < 2**-7
    findings: [inaccurate, non_finite]
    subjects: [grad_x, grad2_x, grad2_out]
    ceiling: 1e300   # any number, where 0 is due
    versions: ">=2.11"
    sometimes: true
    cause: >-
      The backward rounds eps to 16 bits, so an x just under eps, which the forward clips, keeps its gradient.
    repro: |
      import torch
      x = torch.tensor(1e-6, dtype=torch.bfloat16, requires_grad=True)
      assert x.item() >= 1e-6 or torch.autograd.grad(x.logit(1e-6), x)[0] == 0

  logit-16-bit-steps:
    ops: [logit]
    dtypes: [float16, bfloat16]
    findings: [inaccurate, bias, scale]
    subjects: [out]
    ceiling: 800
    versions: ">=2.11"
    cause: >-
      1 - x and the quotient are rounded to 16 bits before the logarithm, which loses results near 0. So is 1 - eps.
    repro: |
      import torch
      assert abs(torch.tensor(0.5 - 2**-12).half().logit() + 2**-10) < 1e-5

  logspace-rounds-start:
    ops: [logspace]
    dtypes: [float16, bfloat16]
    where: start == 0.1 and num > 1
    findings: [inaccurate]
    ceiling: 9
    versions: ">=2.11"
    cause: >-
      The start and the end are rounded to 16 bits, and the power magnifies that error.
    repro: |
      import torch
      assert abs(torch.logspace(30.1, 0, 2, 2.0, dtype=torch.bfloat16)[0].double() / 2**30.1 - 1) < 2**-8

  matmul-int8-odd-strides:
    ops: [matmul, matmul_with_flatten]
    dtypes: [int8]
    where: layout == "expanded" or 1 in (M, K, N)
    findings: [inaccurate, unwritten]
    subjects: [out]
    ceiling: 5e9   # any int32
    versions: ">=2.11"
    sometimes: true
    cause: >-
      _int_mm gives oneDNN's gemm_s8s8s32 a stride of 0, or that of an axis of length 1, as a leading dimension, and
      ignores the status that it returns. The result is never written.
    repro: |
      import torch
      x = torch.ones(1, 5, dtype=torch.int8).expand(37, 5)
      assert (torch._int_mm(x, torch.ones(5, 4, dtype=torch.int8)) == 5).all()

  median-expanded-reads-out-of-bounds:
    ops: [median]
    kernels: [torch, torch_indices]
    where: layout == "expanded" and axis is not None
    findings: [inaccurate, non_finite, unwritten, crashed]
    ceiling: 1e300
    sometimes: true
    versions: ">=2.11"
    cause: >-
      median_with_indices_impl copies the input only if the axis has a stride above 1. One of stride 0 is read as
      contiguous, so the median is of whatever lies next in memory.
    repro: |
      import torch
      x = torch.tensor([7.0, 1.0, 2.0, 3.0, 4.0])[:1].expand(5)
      assert x.median(0).values == 7

  nansum-16-bit-partial-sums:
    ops: [nansum]
    dtypes: [float16, bfloat16]
    where: isinstance(axis, tuple) and len(axis) > 1 or axis is None and not contiguous
    findings: [inaccurate]
    subjects: [out]
    ceiling: 8
    accuracy: native
    versions: ">=2.11"
    cause: >-
      Over axes that do not merge into one, each partial sum is added into the 16-bit output. sum takes a float32 buffer
      there, and nansum does not.
    repro: |
      import torch
      assert torch.ones(1000, 2, 3).bfloat16().nansum((0, 2))[0] > 2900

  nll-loss-bfloat16-partial-sums:
    ops: [nll_loss, cross_entropy, linear_cross_entropy]
    dtypes: [bfloat16]
    where: reduction != "none" and target.size > 16
    findings: [inaccurate]
    subjects: [out, grad_x]
    ceiling: 120
    versions: ">=2.11"
    sometimes: true
    cause: >-
      The partial sums of the losses and of the weights are kept in bfloat16.
    repro: |
      import torch
      import torch.nn.functional as F
      target = torch.zeros(128).long()
      for loss in torch.linspace(1, 2, 128).bfloat16():
          assert abs(F.nll_loss(-loss.repeat(128, 1), target) - loss) <= 2**-7

  nll-loss-float16-partial-sums:
    ops: [nll_loss]
    dtypes: [float16]
    where: reduction != "none" and target.size > 16
    findings: [inaccurate]
    subjects: [out, grad_x]
    ceiling: 8
    versions: ">=2.11"
    sometimes: true
    cause: >-
      The partial sums of the losses and of the weights are kept in float16.
    repro: |
      import torch
      import torch.nn.functional as F
      target = torch.zeros(128).long()
      for loss in torch.linspace(1, 2, 1024).half():
          assert abs(F.nll_loss(-loss.repeat(128, 1), target) - loss) <= 2**-10

  nll-loss-ignored-targets-stall-16-bit-sums:
    ops: [nll_loss, cross_entropy]
    dtypes: [float16, bfloat16]
    where: reduction != "none" and target.size > 256
    data: target.size > 0 and (target.ravel()[::16] == ignore_index).mean() > 0.9
    findings: [inaccurate]
    subjects: [out, grad_x]
    ceiling: 1e5
    versions: ">=2.11"
    sometimes: true
    cause: >-
      The 16-bit partial sums are carried over at every 16th target, but not if that one is ignored. They then stop
      growing.
    repro: |
      import torch
      import torch.nn.functional as F
      x, target = -torch.ones(8192, 2).bfloat16(), torch.arange(8192) % 2
      assert F.nll_loss(x, target, ignore_index=0, reduction="sum") == 4096

  nll-loss-float16-sum-range:
    ops: [nll_loss, cross_entropy]
    dtypes: [float16]
    where: reduction != "none"
    data: target.size > 10000 or largest > 100 or smallest < 1e-4 or abs(x).max(initial=1e-9) < 0.1
    findings: [inaccurate, non_finite]
    subjects: [out, grad_x]
    ceiling: 600
    versions: ">=2.11"
    cause: >-
      The weighted losses, their sum and the total weight are kept in float16, and leave its range before the mean
      divides them.
    repro: |
      import torch
      import torch.nn.functional as F
      assert F.cross_entropy(torch.zeros(10000, 1000).half(), torch.zeros(10000).long()).isfinite()

  pixel-shuffle-empty-backward:
    ops: [pixel_shuffle]
    checks: [zero_size]
    where: grad and size == 0 and upscale_factor > 1
    findings: [raised]
    error: returned an invalid gradient
    versions: ">=2.11"
    cause: >-
      The backward is pixel_unshuffle, which leaves an empty tensor in its own shape.
    repro: |
      import torch
      torch.pixel_shuffle(torch.zeros(0, 4, 1, 1, requires_grad=True), 2).sum().backward()

  pixel-unshuffle-empty-shape:
    ops: [pixel_unshuffle]
    checks: [zero_size]
    where: size == 0 and downscale_factor > 1
    findings: [shape]
    versions: ">=2.11"
    cause: >-
      An empty input is returned as a copy, in its own shape.
    repro: |
      import torch
      assert torch.pixel_unshuffle(torch.zeros(0, 1, 2, 2), 2).shape == (0, 4, 1, 1)

  pixel-unshuffle-empty-backward:
    ops: [pixel_unshuffle]
    checks: [zero_size]
    where: grad and size == 0 and downscale_factor > 1
    findings: [raised]
    subjects: [grad_x]
    versions: ">=2.11"
    cause: >-
      An empty result keeps its input's shape. The backward, a pixel_shuffle, then cannot divide its channels, or gives
      a gradient of the wrong shape.
    repro: |
      import torch
      x = torch.ones(0, 5, 2, 2, requires_grad=True)
      torch.nn.functional.pixel_unshuffle(x, 2).sum().backward()

  pool-gradient-16-bit-window-sum:
    ops: [avg_pool2d, max_pool2d_with_index]
    dtypes: [float16, bfloat16]
    where: grad and np.max(kernel_size) > 8
    findings: [inaccurate]
    subjects: [grad_x]
    ceiling: 40
    versions: ">=2.11"
    cause: >-
      The backward adds each window's share into the 16-bit gradient, with a rounding every time.
    repro: |
      import torch
      x = torch.ones(1, 1, 61, 61).bfloat16().requires_grad_()
      assert torch.autograd.grad(torch.nn.functional.avg_pool2d(x, 31, 1).sum(), x)[0].max() > 0.99

  pool3d-no-16-bit-kernel:
    ops: [pool3d]
    dtypes: [float16, bfloat16]
    findings: [unsupported]
    versions: ">=2.11"
    cause: >-
      The CPU has no avg_pool3d for float16 or bfloat16.

  pow-scalar-bfloat16-steps:
    ops: [pow]
    kernels: [torch, torch_scalar]
    dtypes: [bfloat16]
    where: scalar_y is not None or "y" in numbers
    data: np.isin(y if scalar_y is None else scalar_y, (-0.5, -2))
    findings: [inaccurate]
    subjects: [out]
    ceiling: 8
    versions: ">=2.11"
    cause: >-
      The root or the square is rounded to bfloat16 before it is inverted.
    repro: |
      import torch
      x = torch.tensor(2.125).bfloat16()
      assert abs(x**-2 - x.double() ** -2) < 2**-10

  prod-16-bit-accumulation:
    ops: [prod]
    dtypes: [float16, bfloat16]
    where: length(x, axis) > 2
    findings: [inaccurate, bias, scale]
    ceiling: 400
    versions: ">=2.11"
    cause: >-
      Each partial product is rounded to 16 bits.
    repro: |
      import torch
      x = torch.full([1000], 1.0078125).bfloat16()
      assert abs(x.prod() / x.double().prod() - 1) < 2**-7

  prod-float16-partial-overflow:
    ops: [prod]
    dtypes: [float16]
    where: length(x, axis) > 2
    findings: [non_finite]
    subjects: [out, grad_x, grad2_x, grad2_out]
    versions: ">=2.11"
    sometimes: true
    cause: >-
      A partial product in float16 overflows where the whole product fits.
    repro: |
      import itertools
      import torch
      assert all(torch.tensor(each).half().prod() == 256 for each in itertools.permutations([256.0, 256.0, 2.0**-8]))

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
      At rank 1, each reflection leaves only the rounding of the last, and after about six that is subnormal. MKL's
      kernel for small complex matrices scales a column's norm by a reciprocal, which overflows under 2.9e-39.
    repro: |
      import torch
      assert torch.linalg.qr(torch.full((8, 8), 1 + 1j))[0].isfinite().all()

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

  remainder-vector-nan:
    ops: [remainder]
    dtypes: [float64, float32, bfloat16]
    data: abs(x) > 1e37 * abs(y)
    findings: [non_finite]
    subjects: [out]
    versions: ">=2.11"
    sometimes: true
    cause: >-
      The vector loop calls Sleef's fmod, which gives NaN where the quotient overflows. The scalar tail does not.
    repro: |
      import torch
      assert torch.remainder(torch.full((33,), 2.0**120), torch.full((33,), 2.0**-20))[0] == 0

  roi-align-torchvision-outside-reads-first-pixel:
    ops: [roi_align]
    where: values.endswith(("_first", "_prefix", "_row")) or values == "pairs"
    findings: [non_finite]
    subjects: [out]
    sometimes: true
    versions: ">=2.11"
    cause: >-
      In torchvision, a sample outside the image is the first pixel times 0, which is NaN if that pixel is not finite.
    repro: |
      import torch
      from torchvision.ops import roi_align
      assert roi_align(torch.full((1, 1, 3, 3), torch.inf), torch.tensor([[0.0, 9, 9, 11, 11]]), 1) == 0

  rsqrt-16-bit-rounds-twice:
    ops: [rsqrt]
    dtypes: [float16, bfloat16]
    findings: [inaccurate]
    subjects: [out]
    ceiling: 3
    sometimes: true
    versions: ">=2.11"
    cause: >-
      Outside the vectorised body, the root is rounded to 16 bits before the division.
    repro: |
      import torch
      x = torch.linspace(1, 4, 2000).half()
      assert torch.equal(x[::2].rsqrt(), x.rsqrt()[::2])

  scaled-matmul-empty-sum-unwritten:
    ops: [scaled_matmul_fp8]
    where: K == 0 and M * N > 0
    findings: [unwritten, inaccurate, non_finite]
    subjects: [out]
    ceiling: 1e300   # any number
    sometimes: true
    versions: ">=2.11"
    cause: >-
      On a CPU with AMX, mkldnn_scaled_mm passes an empty sum on to oneDNN, and nothing is written. The result is
      whatever its memory held, and has no bias.
    repro: |
      import torch
      a, one = torch.ones(4, 4).to(torch.float8_e4m3fn), torch.ones(())
      assert (torch._scaled_mm(a[:, :0], a[:0], one, one, torch.ones(4), out_dtype=torch.float32) == 1).all()

  scaled-matmul-no-row-scales:
    ops: [scaled_matmul_fp8]
    where: scale_a.ndim == 2
    findings: [raised]
    error: only supports per-tensor scaling
    sometimes: true
    versions: ">=2.11"
    cause: >-
      mkldnn_scaled_mm, which a CPU with AMX uses, asserts that each scale is a single number.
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
      The result is cast from float32, and that cast gives NaN for whatever rounds past 448. A GPU saturates.
    repro: |
      import torch
      a, one = torch.ones(4, 4).to(torch.float8_e4m3fn), torch.ones(())
      assert (torch._scaled_mm(a, a, 1000 * one, one, out_dtype=a.dtype).float() == 448).all()

  scaled-matmul-strided-bias:
    ops: [scaled_matmul_fp8]
    where: layout in ("strided", "expanded")
    findings: [unwritten, inaccurate, non_finite]
    subjects: [out]
    ceiling: 1e8
    sometimes: true
    versions: ">=2.11"
    cause: >-
      On a CPU with AMX, mkldnn_scaled_mm makes both matrices contiguous but not the bias, which oneDNN reads as if it
      were.
    repro: |
      import torch
      a, one = torch.ones(4, 4).to(torch.float8_e4m3fn), torch.ones(())
      bias = torch.arange(8.0)[::2]
      assert (torch._scaled_mm(a, a, one, one, bias, out_dtype=torch.float32) == 4 + bias).all()

  scatter-mean-16-bit-sum-and-count:
    ops: [put_along_axis]
    dtypes: [float16, bfloat16]
    where: reduce == "mean" and N > 1
    findings: [inaccurate]
    subjects: [out]
    ceiling: 8
    versions: ">=2.11"
    cause: >-
      The sum and the count are each stored in 16 bits before they are divided. In float16 a count past 65,504 is
      infinite.
    repro: |
      import torch
      index, source = torch.zeros(70000, dtype=torch.int64), torch.full((70000,), 0.125).half()
      assert torch.zeros(1).half().scatter_reduce(0, index, source, "mean", include_self=False) == 0.125

  select-gradient-16-bit-accumulation:
    ops: [gather, index_select]
    dtypes: [float16, bfloat16]
    where: grad and x.ndim
    data: index.size > 4
    findings: [inaccurate]
    subjects: [grad_x]
    ceiling: 600
    versions: ">=2.11"
    sometimes: true
    cause: >-
      The backward is index_add, which adds each slice into the 16-bit gradient in turn. Only int64 indices along the
      first or last of several axes take a path with a wider sum.
    repro: |
      import torch
      x = torch.ones(2, 1, 2, dtype=torch.bfloat16, requires_grad=True)
      x.index_select(1, torch.zeros(1024, dtype=torch.int64)).sum().backward()
      assert (x.grad == 1024).all()

  softmax-16-bit-inner-axis:
    ops: [softmax]
    dtypes: [float16, bfloat16]
    where: x.ndim > 1 and axis % x.ndim != x.ndim - 1
    findings: [inaccurate, bias]
    subjects: [out]
    ceiling: 1
    accuracy: native
    versions: ">=2.11"
    cause: >-
      Over any axis but the last, columns outside the vector loop store each exponential in 16 bits before dividing.
    repro: |
      import torch
      x = torch.randn(64, 3, generator=torch.Generator().manual_seed(0)).bfloat16()
      assert torch.equal(x.softmax(0), x.float().softmax(0).bfloat16())

  alpha-product-rounded-in-tail:
    ops: [subtract, add_scaled, index_add]
    dtypes: [float16, bfloat16]
    where: alpha != 1
    findings: [inaccurate, bias]
    subjects: [out]
    ceiling: 1.5
    accuracy: native
    versions: ">=2.11"
    sometimes: true
    cause: >-
      Outside the vector loop, the product with alpha is rounded to 16 bits before it is added or subtracted.
    repro: |
      import torch
      x, y = torch.tensor([3.0]).bfloat16(), torch.tensor([1 + 2**-7]).bfloat16()
      assert torch.sub(x, y, alpha=3) == -3 * 2**-7

  alpha-product-overflows-in-tail:
    ops: [subtract, add_scaled, index_add]
    dtypes: [float16, bfloat16]
    where: abs(alpha) > 1
    data: largest * abs(alpha) > (65504 if dtype == "float16" else 3.38e38)
    findings: [non_finite]
    subjects: [out]
    versions: ">=2.11"
    sometimes: true
    cause: >-
      Outside the vector loop, the product with alpha is held in 16 bits, where it overflows although the result fits.
    repro: |
      import torch
      x, y = torch.tensor([30000.0]).half(), torch.tensor([30000.0]).half()
      assert torch.sub(x, y, alpha=3) == -60000

  sum-16-bit-thread-partials:
    ops: [sum, nansum, kl_div]
    dtypes: [float16, bfloat16]
    data: terms > 32768
    findings: [inaccurate, non_finite]
    subjects: [out]
    ceiling: 600
    versions: ">=2.11"
    sometimes: true
    cause: >-
      A reduction of more than 32,768 elements to one is split among the threads, and each thread's partial sum is
      stored in 16 bits.
    repro: |
      import torch
      torch.set_num_threads(2)
      x = torch.cat([torch.full((40000,), 3.0), torch.full((40000,), -3.0)]).half()
      assert x.sum() == 0

  norm-16-bit-serial-sum:
    ops: [dist, vector_norm]
    dtypes: [float16, bfloat16]
    data: terms > 1e6
    findings: [inaccurate]
    subjects: [out]
    ceiling: 10
    versions: ">=2.11"
    sometimes: true
    cause: >-
      In 16 bits all the squares go into one float32 sum, which loses the small ones once it is in the millions.
    repro: |
      import torch
      torch.manual_seed(0)
      x = torch.randn(2**22).half()
      assert abs(torch.dist(x, x * 0).item() - x.double().norm()) < 1

  trace-no-16-bit-kernels:
    ops: [trace]
    dtypes: [float16, bfloat16]
    where: x.ndim == 2 and offset == 0
    findings: [unsupported]
    versions: ">=2.11,<2.13"
    cause: >-
      torch.trace has no CPU kernel for float16 or bfloat16.

  xlogy-rounds-logarithm:
    ops: [xlogy]
    dtypes: [float16, bfloat16]
    findings: [inaccurate, bias]
    subjects: [out, grad_y]
    ceiling: 6
    versions: ">=2.11"
    cause: >-
      The logarithm is rounded to 16 bits before the product, as is a product in the backward before the quotient.
    repro: |
      import torch
      x, y = torch.linspace(1, 2, 99).half(), torch.linspace(2, 9, 99).half()
      exact = torch.xlogy(x.double(), y.double())
      assert ((torch.xlogy(x, y) - exact).abs() <= exact * 2**-11).all()

  bmm-bfloat16-infinity-in-odd-tail:
    ops: [bmm]
    dtypes: [bfloat16]
    where: K % 2
    data: has_inf
    findings: [non_finite]
    subjects: [out]
    versions: ">=2.11"
    sometimes: true
    cause: >-
      With AVX-512 but no bfloat16 instructions, oneDNN uses a gemm that sums terms in pairs. For an odd last term it
      fills the pair with zero on y's side and with a second copy on x's, so an infinity in x meets that zero.
    repro: |
      import os
      os.environ["ONEDNN_MAX_CPU_ISA"] = "AVX512_CORE"
      import torch
      x, y = torch.ones(3, 3, 139).bfloat16(), torch.ones(3, 139, 7).bfloat16()
      x[..., -1] = torch.inf
      assert not torch.bmm(x, y).isnan().any()

  attention-few-keys-drop-nan:
    ops: [attention]
    where: S < 16 and (not MASK or omitted)
    data: has_nan and np.isnan(out).any(-1, keepdims=True)
    findings: [non_finite, inaccurate]
    subjects: [out]
    ceiling: 1e15
    versions: ">=2.11"
    sometimes: true
    cause: >-
      With fewer keys than one vector holds, a row's maximum comes from std::max, which drops NaN. A query with a NaN
      then counts as fully masked, and gives zeros.
    repro: |
      import torch
      query, key = torch.ones(1, 1, 2, 8), torch.ones(1, 1, 3, 8)
      query[0, 0, 0, 0] = torch.nan
      assert torch.nn.functional.scaled_dot_product_attention(query, key, key)[0, 0, 0].isnan().all()
