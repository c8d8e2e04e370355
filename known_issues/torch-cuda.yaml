# What torch gets wrong on a GPU. Each repro asserts the right behaviour, and so fails today.
version: 1
issues:
  adamw-fused-refuses-strides:
    ops: [adamw, adamw_amsgrad]
    kernels: [fused]
    where: not contiguous
    findings: [raised]
    error: must have same dtype, device, and layout
    versions: ">=2.11"
    cause: >-
      The fused step takes only dense tensors with equal strides, and has no slower path for the others.
    repro: |
      import torch
      param = torch.zeros(2, 2, device="cuda", requires_grad=True)
      param.grad = torch.ones(2, 2, device="cuda").T
      torch.optim.AdamW([param], fused=True).step()

  adaptive-avg-pool2d-channels-last-16-bit-reciprocal:
    ops: [adaptive_avg_pool2d]
    dtypes: [float16, bfloat16]
    where: layout == "channels_last"
    findings: [inaccurate, bias]
    subjects: [out]
    ceiling: 7
    versions: ">=2.11"
    cause: >-
      The channels-last kernel rounds the reciprocal of a bin's size to the storage type.
    repro: |
      import torch
      for width in range(2, 64):
          x = torch.full((1, 2, 2, width), 1.75, device="cuda").half().to(memory_format=torch.channels_last)
          assert (torch.nn.functional.adaptive_avg_pool2d(x, (2, 1)) == 1.75).all()

  addmm-input-after-rounding:
    ops: [addmm, addmv]
    dtypes: [float16, bfloat16]
    where: beta != 0 and size > 0
    findings: [inaccurate]
    subjects: [out]
    ceiling: 3
    accuracy: native
    versions: ">=2.11"
    sometimes: true
    cause: >-
      Some of the kernels that cuBLAS picks round the product to 16 bits before they add the input.
    repro: |
      import torch
      torch.manual_seed(0)
      input, x, y = (torch.randn(shape, device="cuda").bfloat16() for shape in ([64, 128], [64, 32], [32, 128]))
      assert torch.allclose(torch.addmm(input, x, y).double(), input + x.double() @ y.double(), rtol=2**-7, atol=1e-3)

  angle-no-16-bit-kernels:
    ops: [angle]
    dtypes: [float16, bfloat16]
    findings: [unsupported]
    versions: ">=2.11"
    cause: >-
      The CUDA kernel takes only float32, float64 and complex dtypes.

  attention-empty-batch:
    ops: [attention]
    dtypes: [float32, float16, bfloat16]
    where: B == 0 or H == 0
    findings: [malformed, raised]
    versions: ">=2.11"
    cause: >-
      With no sequences or no heads, the cuDNN forward that 16 bits use returns before it allocates the result, which is
      then None. With no heads, the float32 backward fails an internal assertion.
    repro: |
      import torch
      x = torch.ones(0, 2, 3, 8, device="cuda").half()
      assert torch.nn.functional.scaled_dot_product_attention(x, x, x) is not None

  attention-float32-split-tf32-gradient:
    ops: [attention]
    dtypes: [float32]
    where: grad and size > 0 and D % 4 == 0 and query.shape[2] * G > 64
    data: value.min() >= 0 or value.max() <= 0
    findings: [inaccurate]
    subjects: [grad_key]
    ceiling: 4
    sometimes: true
    versions: ">=2.11"
    cause: >-
      The memory-efficient kernel takes each float32 product as three in TF32 (OpMultiplyAddFastF32), which is a few
      bits less exact. The backward subtracts two nearly equal sums for each query, and on values of one sign their
      errors add up over the queries.
    repro: |
      import torch
      import torch.nn.functional as F
      torch.manual_seed(0)
      query, key, value, upstream = (torch.randn(3, 1, n, 64, device="cuda").abs() for n in (130, 2, 2, 130))
      mask = torch.tensor([True, False], device="cuda").repeat(3, 1, 130, 1)
      out = F.scaled_dot_product_attention(query, key.requires_grad_(), value, mask)
      assert torch.autograd.grad(out, key, upstream)[0].abs().max() < 1e-4  # one key is seen, so the gradient is 0

  attention-fully-masked-rows:
    ops: [attention]
    dtypes: [float16, bfloat16]
    where: MASK and not omitted and D % 8 == 0
    data: >-
      ~(attn_mask & (np.tri(query.shape[2], S, dtype=bool) | (not is_causal))).any(-1, keepdims=True)
    findings: [inaccurate]
    subjects: [out, grad_query]
    ceiling: 1e42   # any number in place of 0
    versions: ">=2.11"
    cause: >-
      For cuDNN, convert_boolean_attn_mask_cudnn turns a masked place into -65504 and not -inf. A query that sees no key
      then attends to the masked ones, where other kernels give zeros.
    repro: |
      import torch
      x, mask = torch.ones(1, 2, 3, 8, device="cuda").half(), torch.zeros(1, 2, 3, 3, dtype=torch.bool, device="cuda")
      assert (torch.nn.functional.scaled_dot_product_attention(x, x, x, mask) == 0).all()

  attention-fully-masked-rows-pass-gradients:
    ops: [attention]
    dtypes: [float16, bfloat16]
    where: grad and MASK and not omitted and D % 8 == 0
    data: not (attn_mask & (np.tri(query.shape[2], S, dtype=bool) | (not is_causal))).any(-1).all()
    findings: [inaccurate]
    subjects: [grad_key, grad_value]
    ceiling: 1e42   # any number in place of 0
    versions: ">=2.11"
    cause: >-
      Such a query also passes gradients to the masked keys and values.
    repro: |
      import torch
      x, mask = torch.ones(1, 2, 3, 8, device="cuda").half(), torch.zeros(1, 2, 3, 3, dtype=torch.bool, device="cuda")
      out = torch.nn.functional.scaled_dot_product_attention(x, x, value := x.clone().requires_grad_(), mask)
      assert (torch.autograd.grad(out.sum(), value)[0] == 0).all()

  attention-unaligned-rows:
    ops: [attention]
    dtypes: [float32, float16, bfloat16]
    where: layout in ("offset", "padded")
    findings: [crashed, raised, inaccurate, non_finite, unwritten, modified, out_of_bounds]
    ceiling: 1e300   # any number
    sometimes: true
    versions: ">=2.11"
    cause: >-
      The fused kernels are picked without checking that each row starts on a 16-byte boundary. In 16 bits cuDNN's
      forward then reads from the boundary below, with no error. Otherwise the call raises, or ruins the CUDA context.
    repro: |
      import torch
      import torch.nn.functional as F
      torch.manual_seed(0)
      x = torch.randn(1 + 2 * 37 * 8, device="cuda").half()[1:].view(1, 2, 37, 8)
      got, expected = (F.scaled_dot_product_attention(each, each, each) for each in (x, x.clone()))
      assert torch.allclose(got, expected, atol=1e-2)

  avg-pool2d-channels-last-gradient-ignores-padding:
    ops: [avg_pool2d]
    where: grad and layout == "channels_last" and np.any(padding)
    findings: [inaccurate]
    subjects: [grad_x]
    ceiling: 1e16   # the gradient is another element's
    versions: ">=2.11"
    cause: >-
      The channels-last backward does not add the padding to an element's position, so it sums over the wrong windows.
    repro: |
      import torch
      import torch.nn.functional as F
      x = torch.ones(1, 2, 3, 3, device="cuda").to(memory_format=torch.channels_last).requires_grad_()
      out = F.avg_pool2d(x, 3, 1, 1, divisor_override=1)
      assert torch.autograd.grad(out.sum(), x)[0][0, 0, 0].tolist() == [4, 6, 4]

  batch-norm-bias-without-weight:
    ops: [batch_norm, instance_norm]
    where: grad and omitted == ("weight",)
    findings: [raised]
    error: tensor does not have a device
    versions: ">=2.11"
    cause: >-
      The backward allocates the bias's gradient like the weight, which is absent.
    repro: |
      import torch
      import torch.nn.functional as F
      x = torch.randn(3, 5, 37, device="cuda", requires_grad=True)
      F.instance_norm(x, bias=torch.zeros(5, device="cuda", requires_grad=True)).sum().backward()

  batch-norm-cudnn-six-axes:
    ops: [batch_norm, instance_norm]
    dtypes: [float64, float32]
    where: x.ndim > 5
    findings: [raised]
    error: Expected 2 to 5 dimensions
    versions: ">=2.11"
    cause: >-
      cuDNN is chosen without a look at the rank, although the native kernel takes any.
    repro: |
      import torch
      import torch.nn.functional as F
      ones = torch.ones(2, device="cuda")
      F.batch_norm(torch.randn([2] * 6, device="cuda"), None, None, ones, ones, training=True)

  batch-norm-cudnn-strided-statistics:
    ops: [batch_norm]
    dtypes: [float64, float32]
    where: training and layout == "strided"
    findings: [inaccurate, non_finite]
    subjects: [new_mean, new_var]
    ceiling: 1e300   # they are not updated at all
    versions: ">=2.11"
    cause: >-
      cuDNN is given contiguous copies of strided running statistics, and only the copies are updated.
    repro: |
      import torch
      import torch.nn.functional as F
      mean, ones = torch.zeros(4, device="cuda")[::2], torch.ones(2, device="cuda")
      F.batch_norm(torch.ones(3, 2, 4, device="cuda"), mean, ones.clone(), ones, ones, training=True)
      assert mean[0] > 0

  cdist-zero-norm-drops-nan:
    ops: [cdist]
    where: p == 0
    data: np.isnan(out)
    findings: [inaccurate, non_finite]
    subjects: [out]
    ceiling: 1e16   # a count in place of NaN
    versions: ">=2.11"
    cause: >-
      The kernel counts each difference that is not 0, and so a NaN too, even that of two equal infinities. On the CPU
      the distance is NaN.
    repro: |
      import torch
      x = torch.full((1, 1), torch.nan, device="cuda")
      assert torch.cdist(x, x, p=0).isnan()

  channel-shuffle-needs-viewable-planes:
    ops: [channel_shuffle]
    where: layout in ("transposed", "padded", "expanded")
    findings: [raised]
    error: view size is not compatible
    versions: ">=2.11"
    cause: >-
      On a GPU it is composed, and starts with a view that joins the height and the width.
    repro: |
      import torch
      torch.nn.functional.channel_shuffle(torch.ones(1, 4, 2, 3, device="cuda").mT, 2)

  channel-shuffle-returns-a-view:
    ops: [channel_shuffle]
    where: groups == 1 or C == 1
    findings: [aliased]
    versions: ">=2.11"
    cause: >-
      Where nothing moves, the composed op returns a view of its input. On the CPU it is always a copy.
    repro: |
      import torch
      x = torch.ones(1, 2, 2, 2, device="cuda")
      assert torch.nn.functional.channel_shuffle(x, 2).data_ptr() != x.data_ptr()

  conv-16-bit-rounded-before-bias:
    ops: [conv1d, conv2d, conv3d, conv2d_transpose, conv3d_transpose]
    dtypes: [float16, bfloat16]
    where: size > 0 and not omitted
    findings: [inaccurate, bias]
    subjects: [out]
    ceiling: 3
    accuracy: native
    versions: ">=2.11"
    cause: >-
      cuDNN's result is rounded to 16 bits before a second kernel adds the bias.
    repro: |
      import torch
      x, weight = torch.tensor([1.0, 2.0**-9], device="cuda").bfloat16(), torch.ones(2, device="cuda").bfloat16()
      assert torch.nn.functional.conv2d(x.view(1, 2, 1, 1), weight.view(1, 2, 1, 1), -weight[:1]) == 2.0**-9

  conv-float16-negative-infinity-becomes-zero:
    ops: [conv1d, conv2d, conv3d]
    dtypes: [float16]
    data: out < -65000 + (0 if bias is None else abs(bias[np.isfinite(bias)]).max(initial=0))
    findings: [non_finite, inaccurate]
    subjects: [out]
    ceiling: 400   # the whole sum is lost
    sometimes: true
    versions: ">=2.11"
    cause: >-
      Some of the kernels that cuDNN picks for few channels write 0 for every sum that is -inf or overflows to it, so
      the result is the bias. They keep +inf and NaN.
    repro: |
      import torch
      import torch.nn.functional as F
      x, weight = torch.ones(4099, 1, 3, 3, device="cuda").half(), torch.ones(2, 1, 3, 3, device="cuda").half()
      x[0, 0, 1, 1] = -torch.inf
      assert F.conv2d(x, weight)[0].isneginf().all()

  conv-float16-overflow-before-bias:
    ops: [conv1d, conv2d, conv3d, conv2d_transpose, conv3d_transpose]
    dtypes: [float16]
    where: not omitted
    data: abs(out) + abs(bias).max(initial=0) > 65000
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

  conv-transpose-nan-spreads-past-the-filter:
    ops: [conv2d_transpose, conv3d_transpose]
    dtypes: [float32, float16, bfloat16]
    where: np.max(stride) > 1
    data: np.isfinite(out) & ~np.isfinite(x).all()
    findings: [non_finite]
    subjects: [out]
    sometimes: true
    versions: ">=2.11"
    cause: >-
      With a stride, some of cuDNN's kernels multiply an input by zero for outputs that its filter does not reach. A NaN
      or an infinity then gives NaN there too.
    repro: |
      import torch
      import torch.nn.functional as F
      x, weight = torch.ones(1, 68, 1, 2, device="cuda").half(), torch.ones(68, 1, 1, 64, device="cuda").half()
      x[0, 34, 0, 0] = torch.nan
      assert (F.conv_transpose2d(x, weight, stride=2, output_padding=1, groups=2)[:, :, 1] == 0).all()

  conv-transpose-16-bit-partial-sums:
    ops: [conv2d_transpose, conv3d_transpose]
    dtypes: [float16, bfloat16]
    where: size > 0
    findings: [inaccurate, bias]
    subjects: [out]
    ceiling: 8
    accuracy: native
    sometimes: true
    versions: ">=2.11"
    cause: >-
      Some of the kernels that cuDNN picks round partial sums to 16 bits, even without a bias.
    repro: |
      import torch
      import torch.nn.functional as F
      torch.manual_seed(0)
      x, weight = (torch.randn(each, device="cuda").bfloat16() for each in ([2, 2, 2, 37], [2, 3, 3, 67]))
      settings = dict(stride=(1, 3), padding=(0, 2), output_padding=(0, 2))
      expected = F.conv_transpose2d(x.double(), weight.double(), **settings)
      assert torch.allclose(F.conv_transpose2d(x, weight, **settings).double(), expected, rtol=2**-7, atol=1e-4)

  conv-transpose-float16-partial-sums-overflow:
    ops: [conv2d_transpose, conv3d_transpose]
    dtypes: [float16]
    where: size > 0
    data: abs(x).max(initial=0) * abs(weight).max(initial=0) * terms > 65504
    findings: [non_finite]
    subjects: [out]
    sometimes: true
    versions: ">=2.11"
    cause: >-
      Those partial sums overflow float16 before the other terms bring them back into range.
    repro: |
      import torch
      import torch.nn.functional as F
      torch.manual_seed(0)
      x, weight = (200 * torch.randn(each, device="cuda").half() for each in ([2, 2, 2, 37], [2, 3, 3, 67]))
      settings = dict(stride=(1, 3), padding=(0, 2), output_padding=(0, 2))
      fits = F.conv_transpose2d(x.double(), weight.double(), **settings).abs() < 6e4
      assert F.conv_transpose2d(x, weight, **settings)[fits].isfinite().all()

  conv3d-transpose-nan-crosses-groups:
    ops: [conv3d, conv3d_transpose]
    dtypes: [float32, float16, bfloat16]
    where: groups > 1
    data: has_nan or has_inf
    findings: [non_finite]
    sometimes: true
    versions: ">=2.11"
    cause: >-
      cuDNN's tensor-core kernel takes several groups in one product, with zeros as the weights between them. Those turn
      one group's NaN or infinity into NaN in the other.
    repro: |
      import torch
      x, weight = torch.ones(2, 6, 2, 3, 139, device="cuda"), torch.ones(6, 2, 2, 3, 3, device="cuda")
      x[1, 0, 0, 0, 46] = torch.nan
      assert torch.nn.functional.conv_transpose3d(x, weight, groups=2)[:, 2:].isfinite().all()

  cross-entropy-float16-sum-overflows:
    ops: [cross_entropy]
    dtypes: [float16]
    where: reduction == "mean" and x.ndim > 2
    data: 16 * largest * target.size > 65504   # a loss is up to 2 * largest, and a weight up to 8
    findings: [non_finite]
    subjects: [out]
    sometimes: true
    versions: ">=2.11"
    cause: >-
      With spatial axes, the sum of the weighted losses is stored in float16 before the mean divides it.
    repro: |
      import torch
      import torch.nn.functional as F
      x = torch.tensor([-4e4, 0], device="cuda").half().view(1, 2, 1).repeat(2, 1, 1)
      assert F.cross_entropy(x, torch.zeros(2, 1, device="cuda").long()).isfinite()

  cross-entropy-float16-total-weight-overflows:
    ops: [cross_entropy]
    dtypes: [float16]
    where: reduction == "mean" and x.ndim > 2
    data: (1 if weight is None else weight.max(initial=0)) * target.size > 65504
    findings: [inaccurate]
    subjects: [out, grad_x]
    ceiling: 600   # the whole value is lost
    sometimes: true
    versions: ">=2.11"
    cause: >-
      With spatial axes, the total weight is stored in float16. Where it overflows and the sum of the losses does not,
      the mean is 0.
    repro: |
      import torch
      import torch.nn.functional as F
      x, target = torch.zeros(1, 2, 70000, device="cuda").half(), torch.zeros(1, 70000, device="cuda").long()
      assert F.cross_entropy(x, target) > 0.6

  cummax-16-bit-gradient-stalls:
    ops: [cummax]
    dtypes: [float16, bfloat16]
    where: grad and length(x, axis) > 16
    findings: [inaccurate, bias, scale]
    subjects: [grad_x]
    ceiling: 1000
    accuracy: native
    versions: ">=2.11"
    cause: >-
      The backward is a scatter_add with 16-bit atomics, so the sum for a long-lived maximum stops growing.
    repro: |
      import torch
      x = torch.arange(1000, 0, -1, device="cuda").eq(1000).bfloat16().requires_grad_()
      assert torch.autograd.grad(x.cummax(0).values.sum(), x)[0][0] == 1000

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

  deform-conv2d-torchvision-permuted-weight-one-wide:
    ops: [deform_conv2d]
    where: grad and layout in ("transposed", "channels_last") and "weight" in noncontiguous and KW == 1
    findings: [raised]
    error: refer to a single memory location
    versions: ">=2.11"
    cause: >-
      A weight with only its axes of length 1 moved counts as contiguous, so its gradient keeps its strides. torchvision's
      backward_gradient_parameters then assigns to that gradient a view of itself, whose strides differ on those axes.
      copy_ takes that for a partial overlap.
    repro: |
      import torch
      from torchvision.ops import deform_conv2d
      x, offset = torch.ones(2, 3, 1, 6, device="cuda"), torch.zeros(2, 2, 1, 6, device="cuda")
      weight = torch.ones(6, 1, 1, 3, device="cuda").permute(0, 3, 1, 2).requires_grad_()
      deform_conv2d(x, offset, weight).sum().backward()

  deform-conv2d-torchvision-default-stream:
    ops: [deform_conv2d]
    checks: [execution]
    findings: [inaccurate, non_finite, modified, out_of_bounds]
    ceiling: 1e300   # any number
    sometimes: true
    versions: ">=2.11"
    cause: >-
      torchvision launches its im2col and col2im kernels with no stream, and so on the default one, while the fills and
      products around them run on the current one. On any other stream they read inputs that are not ready, and write to
      memory that the allocator has handed out while earlier work still uses it.
    repro: |
      import torch
      from torchvision.ops import deform_conv2d
      x, offset, weight = (torch.ones(1, n, 1, 1, device="cuda") for n in (1, 2, 1))
      offset.zero_()
      torch.cuda.synchronize()
      with torch.cuda.stream(torch.cuda.Stream()):
          for _ in range(2):  # the first call allocates, which may wait for the device
              torch.cuda._sleep(10**8)
              out = deform_conv2d(x, offset, weight).item()
      assert out == 1

  det-drops-nan:
    ops: [det]
    kernels: [torch, through_float32]
    where: values.startswith("nan_")
    findings: [non_finite]
    subjects: [out]
    versions: ">=2.11"
    cause: >-
      cuSOLVER's LU factorisation, which a single matrix gets, reads each NaN as 0. A batch keeps them.
    repro: |
      import torch
      assert torch.linalg.det(torch.full((1, 1), torch.nan, device="cuda")).isnan()

  det-subnormal-pivot:
    ops: [det]
    kernels: [torch, through_float32]
    where: values in ("subnormal", "ladder", "scattered") or (values == "constant" and N > 5)
    findings: [non_finite]
    sometimes: true
    versions: ">=2.11"
    cause: >-
      The LU factorisation multiplies a column by its pivot's reciprocal, which overflows for most subnormals. At
      rank 1, each pivot is the rounding error of the last, and so soon subnormal.
    repro: |
      import torch
      x = torch.full((67, 67), 1e-310, dtype=torch.float64, device="cuda").tril()
      assert torch.linalg.det(x + x.T) == 0

  dirichlet-float16-clamped:
    ops: [dirichlet]
    dtypes: [float16]
    data: K > 100 or ((6e-5 * concentration.sum(-1, keepdims=True)) ** concentration).sum() > 0.005 * concentration.size
    findings: [distribution, inaccurate]
    ceiling: 100
    versions: ">=2.11"
    cause: >-
      Each part is raised to at least the smallest normal float16, 6e-5. Many parts of a long row are under that, as are
      those whose concentration is small beside the row's sum. The sum of the gamma draws is also stored in float16,
      where it can overflow.
    repro: |
      import torch
      parts = torch.distributions.Dirichlet(torch.ones(4099, dtype=torch.float16, device="cuda")).sample()
      assert parts.min() < 3e-5

  dot-no-integer-kernel:
    ops: [dot]
    dtypes: [int64]
    findings: [unsupported]
    versions: ">=2.11"
    cause: >-
      cuBLAS has no int64 products.

  eigh-repeated-zero-eigenvalue:
    ops: [eigh]
    data: ((abs(eigenvalues) < 1e-12 * abs(eigenvalues).max(initial=0)).sum(-1) > 3)[..., None]
    findings: [inaccurate]
    subjects: [eigenvectors]
    ceiling: 1e300   # the vectors are wrong in their first digit
    versions: ">=2.11"
    sometimes: true
    cause: >-
      For a matrix of low rank, such as one of equal elements, the eigenvectors that cuSOLVER gives for the repeated
      eigenvalue 0 are not orthonormal. LAPACK's are.
    repro: |
      import torch
      for value in torch.linspace(0.5, 1, 50).tolist():
          vectors = torch.linalg.eigh(torch.full((4, 8, 8), value, device="cuda"), "U").eigenvectors
          assert torch.allclose(vectors.mT @ vectors, torch.eye(8, device="cuda"), atol=1e-4)

  eigh-large-batch:
    ops: [eigh]
    where: x.size > 1000 * N * N
    findings: [raised]
    versions: ">=2.11"
    cause: >-
      cuSOLVER's batched solver fails past 65,535 matrices. It also asks for 270 kB of workspace for each float32 matrix
      of size 2, so a smaller batch can exhaust a shared GPU.
    repro: |
      import torch
      torch.linalg.eigh(torch.eye(2, device="cuda").repeat(65539, 1, 1))

  eigh-graded-matrix-does-not-converge:
    ops: [eigh]
    data: largest > 1e30 * smallest
    findings: [raised]
    error: failed to converge
    sometimes: true
    versions: ">=2.11"
    cause: >-
      cuSOLVER gives up on some finite matrices whose elements span most of the type's range. LAPACK solves them.
    repro: |
      import torch
      torch.manual_seed(0)
      torch.linalg.eigh((torch.randn(2048, 6, 6) * 2.0 ** torch.randint(-120, 56, (2048, 6, 6))).cuda())

  eigvals-large-batch:
    ops: [eigvals]
    where: x.size > 1000 * N * N
    findings: [timeout]
    sometimes: true
    versions: ">=2.11"
    cause: >-
      apply_xgeev calls cuSOLVER once for each matrix. On a GPU that other workers share, 4,099 of size 2 take over 30
      seconds.
    repro: |
      import time, torch
      x = torch.randn(65539, 2, 2, device="cuda")
      start = time.perf_counter()
      torch.linalg.eigvals(x).cpu()
      assert time.perf_counter() - start < 1

  eigvals-overwrites-column-major-input:
    ops: [eigvals]
    where: layout == "transposed"
    findings: [modified]
    versions: ">=2.11"
    cause: >-
      apply_xgeev lets cuSOLVER work in input.mT().contiguous(), which is no copy if the input is column-major already.
    repro: |
      import torch
      x = torch.arange(9.0, device="cuda").reshape(3, 3).T
      before = x.clone()
      torch.linalg.eigvals(x)
      assert torch.equal(x, before)

  embedding-gradient-illegal-access:
    ops: [embedding, embedding_scaled_grad]
    checks: [zero_size]
    where: grad and D == 0
    findings: [crashed]
    versions: ">=2.11"
    cause: >-
      The backward takes the gradient's row stride for its width, and a table with no columns has a stride of 1. The
      kernel then reads and writes one element a row of tensors that have none.
    repro: |
      import torch
      import torch.nn.functional as F
      weight = torch.zeros(5, 0, device="cuda", requires_grad=True)
      F.embedding(torch.arange(15, device="cuda").reshape(3, 5) % 5, weight).sum().backward()
      torch.cuda.synchronize()

  embedding-gradient-rounds-every-32-rows:
    ops: [embedding]
    dtypes: [float16, bfloat16]
    where: grad and 64 < index.size <= 3072
    data: np.bincount(index.ravel() % V).max() > 4
    findings: [inaccurate]
    subjects: [grad_weight]
    ceiling: 16
    versions: ">=2.11"
    sometimes: true
    cause: >-
      Up to 3,072 indices, embedding_backward_feature_kernel sums 32 rows at a time in float32, and adds each such sum
      into the 16-bit gradient.
    repro: |
      import torch
      weight, index = torch.zeros(1, 1).bfloat16().cuda().requires_grad_(), torch.zeros(3072).long().cuda()
      out = torch.nn.functional.embedding(index, weight)
      assert abs(torch.autograd.grad(out, weight, torch.full_like(out, 1 + 3 / 128))[0].item() - 3144) <= 16

  embedding-max-norm-no-absolute-value:
    ops: [embedding_max_norm]
    where: norm_type not in (1, 2)
    data: (weight[index] < 0).any()
    findings: [inaccurate, non_finite]
    subjects: [out, new_weight]
    ceiling: 1e308   # the row is not scaled at all
    versions: ">=2.11"
    cause: >-
      For any norm but the 1-norm and the 2-norm, renorm_kernel takes the power of an element and not of its magnitude.
      One negative element makes the norm NaN, and the row is left as it is.
    repro: |
      import torch
      import torch.nn.functional as F
      weight = torch.tensor([[-8.0]], device="cuda")
      assert F.embedding(torch.zeros(1, device="cuda").long(), weight, max_norm=1, norm_type=1.5).abs() < 1.01

  embedding-max-norm-repeated-rows-race:
    ops: [embedding_max_norm]
    where: index.ndim > 1 and (index.size > 100 or D > 128)   # with less work, the blocks have kept in step
    data: np.count_nonzero(np.diff(np.sort(index).ravel())) >= np.unique(index).size
    findings: [inaccurate]
    subjects: [out, new_weight]
    ceiling: 1e300   # a row may be scaled any number of times
    versions: ">=2.11"
    sometimes: true
    cause: >-
      The indices are sorted only along their last axis before equal neighbours are dropped. A row that is still named
      several times gets as many blocks, which measure and scale it at the same time.
    repro: |
      import torch
      import torch.nn.functional as F
      weight, index = torch.ones(4, 1024, device="cuda"), torch.arange(4, device="cuda").repeat(2000, 1)
      F.embedding(index, weight, max_norm=1)
      assert torch.allclose(weight, torch.full_like(weight, 1 / 32))

  embedding-max-norm-stride-as-width:
    ops: [embedding_max_norm]
    where: not contiguous
    findings: [inaccurate, non_finite]
    subjects: [out, new_weight]
    ceiling: 1e308   # the row may not be scaled at all
    versions: ">=2.11"
    cause: >-
      embedding_renorm_ takes the table's row stride for its width. It measures and scales too few elements of a row, or
      goes on past its end.
    repro: |
      import torch
      import torch.nn.functional as F
      weight = torch.ones(4, 2, device="cuda").T
      assert F.embedding(torch.zeros(1, device="cuda").long(), weight, max_norm=1.5).norm() < 1.51

  embedding-no-indices:
    ops: [embedding_max_norm, embedding_scaled_grad]
    where: index.size == 0
    findings: [raised]
    error: "CUDA error: invalid"
    versions: ">=2.11"
    cause: >-
      With no indices, embedding_renorm_ and the backward that scales by frequency launch a kernel on an empty grid.
    repro: |
      import torch
      import torch.nn.functional as F
      F.embedding(torch.zeros(0, device="cuda").long(), torch.ones(4, 7, device="cuda"), max_norm=1)

  exp-complex-early-overflow:
    ops: [exp]
    dtypes: [complex64]
    where: values in ("x300", "dense", "wide_range", "extreme", "ladder", "scattered")
    findings: [non_finite]
    subjects: [out]
    versions: ">=2.11"
    cause: >-
      exp of the real part overflows before the cosine and the sine scale it down.
    repro: |
      import torch
      assert torch.tensor(88.9 + 0.8j, device="cuda").exp().isfinite()  # 2.8e38 + 2.9e38j

  fft-odd-length-rounding-leaks-into-neighbours:
    ops: [fft, rfft]
    dtypes: [float32]
    where: size > 0 and (n or length(x, axis)) in range(3, 128, 2)
    data: abs(out).max(axis, keepdims=True) < abs(out).max() / 10
    findings: [inaccurate]
    subjects: [out]
    ceiling: 1e300   # the whole signal is lost
    versions: ">=2.11"
    sometimes: true
    cause: >-
      At some short odd lengths, such as 19, cuFFT appears to pack each pair of real signals into one complex signal.
      The smaller one then gets the rounding error of the larger, and may vanish in it.
    repro: |
      import torch
      torch.manual_seed(0)
      x = torch.randn(67, 37, device="cuda")
      x[::2] *= 1e9
      assert torch.allclose(torch.fft.rfft(x, 19)[1::2].cpu(), torch.fft.rfft(x.cpu(), 19)[1::2], atol=1e-3)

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
      At a length with a prime factor above 127, cuFFT packs each pair of real signals into one complex signal for
      Bluestein's method. So one's NaN, infinity or rounding error reaches the other.
    repro: |
      import torch
      x = torch.ones(3, 139, device="cuda")
      x[0, 0] = torch.nan
      assert torch.fft.rfft(x)[1].isfinite().all()

  gammainc-no-16-bit-kernels:
    ops: [gammainc, gammaincc]
    dtypes: [float16, bfloat16]
    findings: [unsupported]
    versions: ">=2.11"
    cause: >-
      The CUDA kernels take only float32 and float64.

  gammainc-ten-digit-pi:
    ops: [gammainc, gammaincc]
    dtypes: [float64]
    data: (x > 20) & (abs(y - x) < x / 3)
    findings: [inaccurate]
    subjects: [out]
    ceiling: 250
    versions: ">=2.11"
    cause: >-
      The expansion for x close to y and over 20 takes pi to ten decimals, which leaves twelve digits.
    repro: |
      import torch
      x = torch.tensor(30.0, dtype=torch.float64, device="cuda")
      assert abs(torch.special.gammainc(x, x) - 0.5242830138936801) < 5e-14

  gather-gradient-16-bit-atomics:
    ops: [gather]
    dtypes: [float16, bfloat16]
    where: grad and index.size > 4 * length(x, axis)
    findings: [inaccurate]
    subjects: [grad_x]
    ceiling: 700
    versions: ">=2.11"
    cause: >-
      index_select's backward adds repeated indices by 16-bit atomics, with a rounding each.
    repro: |
      import torch
      x = torch.ones(1, device="cuda").bfloat16().requires_grad_()
      assert torch.autograd.grad(x.index_select(0, torch.zeros(1000, device="cuda").long()).sum(), x)[0] == 1000

  grid-sample-16-bit-backward:
    ops: [grid_sample]
    dtypes: [float16, bfloat16]
    where: grad
    findings: [inaccurate]
    subjects: [grad_x, grad_grid]
    ceiling: 1e4
    versions: ">=2.11"
    cause: >-
      The backward computes positions in the storage type and adds in it, so it can credit other pixels than the forward read.
    repro: |
      import torch
      x = torch.ones(1, 1, 1, 3000, device="cuda").bfloat16().requires_grad_()
      grid = torch.tensor([[[[0.5, 0]]]], device="cuda").bfloat16()
      torch.nn.functional.grid_sample(x, grid, align_corners=False).sum().backward()
      assert x.grad[0, 0, 0, 2249] == 0.5

  grid-sample-bicubic-16-bit-taps:
    ops: [grid_sample]
    dtypes: [float16, bfloat16]
    where: mode == "bicubic" and (padding_mode == "reflection" or W > 256)
    findings: [inaccurate]
    subjects: [out]
    ceiling: 200
    accuracy: native
    versions: ">=2.11"
    cause: >-
      get_value_bounded takes each tap's position in the storage type, and reflects it in that type. bfloat16 holds
      whole numbers only up to 256, and float16 the halves that a reflection needs only up to 1,024.
    repro: |
      import torch
      x = (torch.arange(3000, device="cuda") % 2).view(1, 1, 1, -1).bfloat16()
      grid = torch.tensor([[[[0.5, 0]]]], device="cuda").bfloat16()
      assert torch.nn.functional.grid_sample(x, grid, "bicubic", align_corners=False) == 0.5

  grid-sample-volume-no-second-derivative:
    ops: [grid_sample]
    checks: [double_gradient]
    where: x.ndim == 5
    findings: [raised]
    error: grid_sampler_3d_backward is not implemented
    versions: ">=2.11,<2.13"
    cause: >-
      The backward for volumes has no derivative of its own.
    repro: |
      import torch
      import torch.nn.functional as F
      x, grid = torch.ones(1, 1, 2, 2, 2, device="cuda"), torch.zeros(1, 1, 1, 1, 3, device="cuda", requires_grad=True)
      (first,) = torch.autograd.grad(F.grid_sample(x, grid, align_corners=True).sum(), grid, create_graph=True)
      first.sum().backward()

  group-norm-16-bit-statistics:
    ops: [group_norm]
    dtypes: [float16, bfloat16]
    where: grad and x.size
    data: terms <= 4 or x.ndim == 2 or x.std() < abs(x.mean())
    findings: [inaccurate]
    subjects: [grad_x, grad_weight]
    ceiling: 1000
    versions: ">=2.11"
    cause: >-
      The mean and the reciprocal deviation are saved for the backward in 16 bits.
    repro: |
      import torch
      import torch.nn.functional as F
      x = torch.tensor([[[1000.0, 1000.5, 1000.5]]]).half().cuda().requires_grad_()
      (gradient,) = torch.autograd.grad(F.group_norm(x, 1)[0, 0, 0], x)
      assert gradient.abs().max() < 0.01

  group-norm-gradient-shift-cancels:
    ops: [group_norm]
    dtypes: [float32, float16, bfloat16]
    where: grad and x.size
    data: terms <= 2 and largest > 100
    findings: [inaccurate, non_finite]
    subjects: [grad_x]
    ceiling: 1e5
    versions: ">=2.11"
    sometimes: true
    cause: >-
      The input's gradient is a * upstream + b * x + c. Where a group's one or two elements are equal, b is the cube of
      1 / sqrt(eps) times sum(upstream * x) - mean * sum(upstream), which should be 0. The products upstream * x are
      rounded to the storage type, and in float16 that error can overflow.
    repro: |
      import torch
      import torch.nn.functional as F
      torch.manual_seed(0)
      x = (300 * torch.randn(1024, 3, device="cuda")).bfloat16().requires_grad_()
      assert torch.autograd.grad(F.group_norm(x, 3), x, torch.randn_like(x))[0].abs().max() < 100  # 0

  group-norm-no-channels:
    ops: [group_norm]
    where: C == 0 and N
    findings: [raised]
    error: "CUDA error: invalid"
    versions: ">=2.11"
    cause: >-
      With samples but no channels, a kernel is launched on an empty grid.
    repro: |
      import torch
      import torch.nn.functional as F
      empty = torch.zeros(0, device="cuda")
      F.group_norm(torch.zeros(3, 0, 4, device="cuda"), 2, empty, empty)

  hardsigmoid-hardswish-float32-sixth:
    ops: [hardsigmoid, hardswish]
    dtypes: [float64]
    findings: [inaccurate]
    subjects: [out]
    ceiling: 3e8   # the constant is off by 2**-25 of itself, which is at most 2**28 ulp
    versions: ">=2.11"
    cause: >-
      The constant 1/6 is worked out in float32.
    repro: |
      import torch
      import torch.nn.functional as F
      assert abs(F.hardswish(torch.tensor(-1.5, dtype=torch.float64, device="cuda")) + 0.375) < 1e-15

  histogram-integer-range-overflow:
    ops: [histogram]
    dtypes: [int64]
    where: min == max and values == "limits"
    findings: [inaccurate, crashed, modified, out_of_bounds]
    ceiling: 1e19   # a count may hold whatever lay in memory
    versions: ">=2.11"
    cause: >-
      getBin works out (x - min) * bins in int64, where it wraps around. The bin is then used with no check of its
      range.
    repro: |
      import torch
      assert torch.tensor([0, 2**62], device="cuda").histc(4).tolist() == [1, 0, 0, 1]

  histogram-no-bfloat16-kernel:
    ops: [histogram]
    dtypes: [bfloat16]
    findings: [unsupported]
    versions: ">=2.11"
    cause: >-
      On CUDA, histc has no kernel for bfloat16.

  histogram-refuses-float16:
    ops: [histogram]
    dtypes: [float16]
    findings: [raised, unsupported]
    error: HalfTensor is not supported
    versions: ">=2.11"
    cause: >-
      On CUDA, histc has no kernel for float16.
    repro: |
      import torch
      torch.ones(3, device="cuda").half().histc()

  index-add-16-bit-atomics:
    ops: [index_add]
    dtypes: [float16, bfloat16]
    where: N > 1
    findings: [inaccurate, bias, scale]
    subjects: [out]
    ceiling: 8
    accuracy: native
    versions: ">=2.11"
    cause: >-
      Repeated indices are added by 16-bit atomics, with a rounding each.
    repro: |
      import torch
      x, source = torch.zeros(1, device="cuda").bfloat16(), torch.ones(1000, device="cuda").bfloat16()
      assert x.index_add(0, torch.zeros(1000, device="cuda").long(), source)[0] == 1000

  index-add-16-bit-sum-stalls:
    ops: [index_add]
    dtypes: [float16, bfloat16]
    data: terms > 64
    findings: [inaccurate, bias, scale]
    subjects: [out]
    ceiling: 600   # the whole sum may be lost
    accuracy: native
    versions: ">=2.11"
    cause: >-
      Over many repeats those roundings add up, and the sum stops growing once a term is under half of its ulp.
    repro: |
      import torch
      x, source = torch.zeros(1, device="cuda").half(), torch.ones(4096, device="cuda").half()
      assert x.index_add(0, torch.zeros(4096, device="cuda").long(), source)[0] == 4096

  index-put-wide-rows-sum-in-16-bits:
    ops: [index_put]
    dtypes: [float16, bfloat16]
    where: accumulate and indices[0].size > 1 and length(x, tuple(range(len(indices), x.ndim))) > 32
    findings: [inaccurate, bias]
    subjects: [out]
    ceiling: 8
    accuracy: native
    versions: ">=2.11"
    cause: >-
      Where an index names more elements than a warp has threads, indexing_backward_kernel stores the sum in 16 bits
      after each repeat. The kernels for narrower rows keep it in float32.
    repro: |
      import torch
      x, value = torch.zeros(1, 33, device="cuda").bfloat16(), torch.ones(1000, 33, device="cuda").bfloat16()
      assert x.index_put((torch.zeros(1000, device="cuda").long(),), value, accumulate=True)[0, 0] == 1000

  index-sample-gradient-16-bit-atomics:
    ops: [index_sample]
    dtypes: [float16, bfloat16]
    where: grad and N > 4 * D
    findings: [inaccurate]
    subjects: [grad_x]
    ceiling: 700
    versions: ">=2.11"
    cause: >-
      gather's backward adds repeated indices by 16-bit atomics, with a rounding each.
    repro: |
      import torch
      x = torch.ones(1, device="cuda").bfloat16().requires_grad_()
      assert torch.autograd.grad(x.gather(0, torch.zeros(1000, device="cuda").long()).sum(), x)[0] == 1000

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

  isclose-equal-nan-does-not-broadcast:
    ops: [isclose]
    where: equal_nan and x.shape != np.broadcast_shapes(x.shape, y.shape)
    findings: [raised]
    error: match the broadcast shape
    versions: ">=2.11,<2.13"
    cause: >-
      With equal_nan, the two masks of NaN are joined in place in the first, which cannot grow to the shape of both.
    repro: |
      import torch
      torch.isclose(torch.ones(1, device="cuda"), torch.ones(2, device="cuda"), equal_nan=True)

  linear-16-bit-split-k:
    ops: [addmm, linear]
    dtypes: [float16, bfloat16]
    where: K >= 128
    findings: [inaccurate, non_finite]
    subjects: [out]
    ceiling: 8
    accuracy: native
    sometimes: true
    versions: ">=2.11"
    cause: >-
      cuBLAS adds split-K partial sums in 16 bits, as `allow_bf16_reduced_precision_reduction` and its float16 twin
      let it by default. In float16 they can overflow although the whole sum fits. Even with that off, it rounds the sum
      before it adds the bias.
    repro: |
      import torch
      torch.manual_seed(0)
      x, weight = (torch.randn(rows, 259, device="cuda").bfloat16() for rows in (131, 67))
      bias = torch.randn(67, device="cuda").bfloat16()
      got = torch.nn.functional.linear(x, weight.T.contiguous().T, bias)
      assert torch.allclose(got.double(), x.double() @ weight.double().T + bias, rtol=2**-7, atol=1e-3)

  linear-unfused-bias-after-rounding:
    ops: [linear]
    dtypes: [float16, bfloat16]
    where: not omitted and (N == 1 or x.size == K or layout in ("strided", "expanded"))
    findings: [inaccurate]
    subjects: [out]
    ceiling: 3
    accuracy: native
    versions: ">=2.11"
    sometimes: true
    cause: >-
      For one row, one column or a bias that is not contiguous, some of the kernels that cuBLAS picks round the product
      to 16 bits before they add the bias. torch does so itself for an x of three axes that is not contiguous.
    repro: |
      import torch
      import torch.nn.functional as F
      torch.manual_seed(0)
      x, weight, bias = (torch.randn(shape, device="cuda").half() for shape in ([1, 8], [8, 128], [128, 7]))
      expected = x.double() @ weight.double() + bias[:, 0]
      assert torch.allclose(F.linear(x, weight.T, bias[:, 0]).double(), expected, rtol=2**-10, atol=1e-6)

  logcumsumexp-16-bit-gradient-steps:
    ops: [logcumsumexp]
    dtypes: [float16, bfloat16]
    where: grad
    findings: [inaccurate]
    subjects: [grad_x, grad2_x, grad2_out]
    ceiling: 60
    versions: ">=2.11"
    sometimes: true
    cause: >-
      The backward is exp(x + a reversed logcumsumexp of log(upstream) - result), once for each sign of the upstream
      gradient, with each step in 16 bits. Where terms should cancel, those roundings are left.
    repro: |
      import torch
      torch.manual_seed(0)
      x, upstream, tangent = torch.randn(3, 1000, 1, device="cuda").bfloat16()
      (gradient,) = torch.autograd.grad(x.requires_grad_().logcumsumexp(1), x, upstream, create_graph=True)
      assert torch.autograd.grad(gradient, x, tangent)[0].abs().max() < 0.01  # a row of one gives 0

  logcumsumexp-16-bit-gradient-from-rounded-result:
    ops: [logcumsumexp]
    dtypes: [float16, bfloat16]
    where: grad
    data: largest > 8 or length(x, axis) > 1000
    findings: [inaccurate, bias, scale]
    subjects: [grad_x, grad2_x, grad2_out]
    ceiling: 1e6   # no digit may be left
    versions: ">=2.11"
    cause: >-
      That exp turns the rounding of a large result into a factor, and so too what a long row's running logarithm has
      lost.
    repro: |
      import torch
      x = torch.tensor([300.0], device="cuda").bfloat16().requires_grad_()
      assert torch.autograd.grad(x.logcumsumexp(0), x, torch.full_like(x, 0.5))[0] == 0.5

  logcumsumexp-float32-gradient-from-rounded-result:
    ops: [logcumsumexp]
    dtypes: [float32]
    where: grad
    data: largest > 8 or length(x, axis) > 32
    findings: [inaccurate]
    subjects: [grad_x, grad2_x, grad2_out]
    ceiling: 2000
    versions: ">=2.11"
    sometimes: true
    cause: >-
      The same in float32. The running logarithm is rounded to it at each step, where the CPU keeps it in float64.
    repro: |
      import torch
      x = torch.zeros(65536, 2, device="cuda").requires_grad_()
      assert abs(torch.autograd.grad(x.logcumsumexp(0)[-1, 0], x)[0].double().sum() - 1) < 1e-5

  logspace-in-16-bits:
    ops: [logspace]
    dtypes: [float16, bfloat16]
    where: num > 1
    findings: [inaccurate, bias, scale]
    ceiling: 6e8
    versions: ">=2.11"
    cause: >-
      The base, both ends, the step and each exponent are rounded to 16 bits. In float16 a count past 65,504 is
      infinite, and the step 0.
    repro: |
      import torch
      assert torch.logspace(0, 4, 65539, dtype=torch.float16, device="cuda")[32000] > 80  # 89.8

  lu-after-a-zero-pivot:
    ops: [lu]
    where: values in ("zeros", "ties", "signed_zeros", "pairs")
    findings: [inaccurate]
    subjects: [packed, pivots, grad_x]
    ceiling: 1e17   # the factors are wrong in their first digit
    sometimes: true
    versions: ">=2.11"
    cause: >-
      Once MAGMA's fused kernel has met a zero pivot, it takes 1 for the reciprocal of every later one, so P L U is not
      the input.
    repro: |
      import torch
      x = torch.tensor([[0.0, 0, 0, 0, 1], [0, 1, 0, 0, 1], [0, 4, 1, 1, 1]], device="cuda")
      p, lower, upper = torch.lu_unpack(*torch.linalg.lu_factor_ex(x)[:2])
      assert torch.allclose(p @ lower @ upper, x)

  lu-subnormal-pivot:
    ops: [lu]
    data: smallest < (2.0**-1022 if dtype == "float64" else 2.0**-126)
    findings: [non_finite, inaccurate]
    subjects: [packed, pivots]
    ceiling: 1   # only the test of the pivots, which is true or false
    sometimes: true
    versions: ">=2.11"
    cause: >-
      The factorisation multiplies a column by its pivot's reciprocal, which overflows for most subnormals.
    repro: |
      import torch
      x = torch.full((2, 2, 16), 1e-310, dtype=torch.float64, device="cuda")
      assert torch.linalg.lu_factor_ex(x).LU.isfinite().all()

  matmul-16-bit-split-k:
    ops: [matmul, bmm]
    dtypes: [float16, bfloat16]
    where: K >= 512
    findings: [inaccurate]
    subjects: [out]
    ceiling: 8
    accuracy: native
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

  matmul-with-flatten-16-bit-split-k:
    ops: [matmul_with_flatten]
    dtypes: [float16, bfloat16]
    where: K * J >= 12
    findings: [inaccurate]
    subjects: [out]
    ceiling: 8
    accuracy: native
    sometimes: true
    versions: ">=2.11"
    cause: >-
      cuBLAS adds split-K partial sums in 16 bits, as torch lets it by default. For some shapes it splits even twelve
      terms.
    repro: |
      import torch
      torch.manual_seed(0)
      x, y = torch.randn(8, 12, device="cuda").bfloat16(), torch.randn(12, 8, device="cuda").bfloat16()
      assert torch.allclose((x @ y).double(), x.double() @ y.double(), rtol=2**-7, atol=1e-4)

  max-pool2d-channels-last-index-of-negative-infinity:
    ops: [max_pool2d_with_index]
    where: layout == "channels_last"
    data: np.isneginf(out).any()
    findings: [malformed]
    subjects: [indices]
    versions: ">=2.11"
    cause: >-
      The channels-last kernel starts each index at 0, and not at its window's first element. A window of only -inf
      leaves it there.
    repro: |
      import torch
      import torch.nn.functional as F
      x = torch.full((1, 2, 2, 4), -torch.inf, device="cuda").to(memory_format=torch.channels_last)
      assert F.max_pool2d_with_indices(x, 2)[1][0, 0, 0, 1] in (2, 3, 6, 7)

  nanmedian-negative-nan-shifts-the-middle:
    ops: [nanmedian]
    where: axis is None and size > 128
    data: (np.isnan(x) & np.signbit(x)).any()
    findings: [inaccurate]
    subjects: [out]
    ceiling: 1e19   # the result is another element
    sometimes: true
    versions: ">=2.11"
    cause: >-
      Without an axis, median_impl sorts the tensor and takes every NaN to be at the end. The radix sort puts one with
      the sign bit set first, so an element below the median is picked.
    repro: |
      import math
      import torch
      assert torch.tensor([*range(139), -math.nan]).cuda().nanmedian() == 69

  nll-loss-spatial-16-bit-atomics:
    ops: [nll_loss, cross_entropy]
    dtypes: [float16, bfloat16]
    where: reduction != "none" and x.ndim > 2 and N > 16
    findings: [inaccurate]
    subjects: [out]
    ceiling: 2100
    versions: ">=2.11"
    cause: >-
      With spatial axes, each sample's loss and weight are added to the totals by 16-bit atomics, with a rounding each.
    repro: |
      import torch
      import torch.nn.functional as F
      x, target = -torch.ones(1000, 1, 1, device="cuda").bfloat16(), torch.zeros(1000, 1, device="cuda").long()
      assert F.nll_loss(x, target, reduction="sum") == 1000

  nll-loss-spatial-16-bit-total-weight:
    ops: [nll_loss, cross_entropy]
    dtypes: [float16, bfloat16]
    where: grad and reduction == "mean" and x.ndim > 2 and N > 16
    findings: [inaccurate]
    subjects: [grad_x]
    ceiling: 3e4
    versions: ">=2.11"
    cause: >-
      The backward of a mean divides by the total weight that the forward added up by 16-bit atomics.
    repro: |
      import torch
      import torch.nn.functional as F
      x = torch.ones(1024, 1, 1, device="cuda").bfloat16().requires_grad_()
      loss = F.nll_loss(x, torch.zeros(1024, 1, device="cuda").long())
      assert torch.autograd.grad(loss, x)[0][0] == -1 / 1024

  nll-loss-float16-product-range:
    ops: [nll_loss]
    dtypes: [float16]
    where: reduction != "none"
    data: >-
      8 * largest * target.size > 65504
      or any(abs(each).max(initial=0) < 0.1 for each in (x, weight) if each is not None)
    findings: [inaccurate, non_finite]
    subjects: [out, grad_x]
    ceiling: 600
    versions: ">=2.11"
    cause: >-
      Each weighted loss is rounded to float16. With spatial axes so are their sum and the total weight, before the mean
      divides them.
    repro: |
      import torch
      import torch.nn.functional as F
      x, weight = torch.full((1, 1), -4e4).half().cuda(), torch.full((1,), 2.0).half().cuda()
      assert F.nll_loss(x, torch.zeros(1).long().cuda(), weight).isfinite()

  norm-float16-gradient-square-overflows:
    ops: [dist, vector_norm]
    dtypes: [float16]
    where: grad and p == -1
    data: largest > 127
    findings: [inaccurate]
    subjects: [grad_x, grad_y]
    ceiling: 200
    sometimes: true
    versions: ">=2.11"
    cause: >-
      The backward raises each element to the power -2, as the reciprocal of a float16 square. Past 255 that is 0.
    repro: |
      import torch
      x = torch.tensor([100.0, 300.0], device="cuda").half().requires_grad_()
      assert torch.autograd.grad(torch.linalg.vector_norm(x, -1), x)[0][1] > 0.05  # 0.0625

  poisson-reuses-random-numbers:
    ops: [poisson]
    data: ((20 < x) & (x < 64)).sum() > 300
    findings: [distribution]
    versions: ">=2.11"
    cause: >-
      Each call moves the generator on by 20 numbers for each thread. Below a rate of 64, curand_poisson uses Knuth's
      method, which takes one more than the count that it returns. The next call then uses some of them again.
    repro: |
      import torch
      rates = torch.full([10000], 50.0, device="cuda")
      assert torch.stack([torch.poisson(rates), torch.poisson(rates)]).corrcoef()[0, 1].abs() < 0.1

  pow-scalar-16-bit-products:
    ops: [pow]
    kernels: [torch, torch_scalar]
    dtypes: [float16, bfloat16]
    where: scalar_y is not None or "y" in numbers
    data: np.isin(y if scalar_y is None else scalar_y, (3, -2))
    findings: [inaccurate]
    subjects: [out]
    ceiling: 300
    versions: ">=2.11"
    cause: >-
      The square is rounded to 16 bits before it is multiplied by x or inverted. In float16 it overflows while its
      reciprocal is still a subnormal.
    repro: |
      import torch
      assert torch.tensor(300.0, device="cuda").half() ** -2 > 0  # 1.1e-5

  pow-scalar-float16-gradient-square-overflows:
    ops: [pow]
    kernels: [torch, torch_scalar]
    dtypes: [float16]
    where: grad and (scalar_y is not None or "y" in numbers)
    data: (abs(x) > 255) & ((y if scalar_y is None else scalar_y) == -1)
    findings: [inaccurate]
    subjects: [grad_x]
    ceiling: 180
    versions: ">=2.11"
    cause: >-
      The backward takes x ** -2, whose square overflows float16 while its reciprocal is still a subnormal.
    repro: |
      import torch
      x = torch.tensor(300.0, device="cuda").half().requires_grad_()
      assert torch.autograd.grad(x.pow(-1), x)[0] < 0  # -1.1e-5

  prod-float16-gradient-quotient-overflows:
    ops: [prod]
    dtypes: [float16]
    where: grad and ndim > 0
    data: abs(np.prod(x, axis, keepdims=True)) > 65000 * abs(x)
    findings: [non_finite]
    subjects: [grad_x]
    sometimes: true
    versions: ">=2.11"
    cause: >-
      The backward is upstream * (result / x). The quotient overflows float16 before a small upstream gradient brings it
      back into range.
    repro: |
      import torch
      x = torch.tensor([2.0**-8, 512, 512], device="cuda").half().requires_grad_()
      assert torch.autograd.grad(x.prod() / 16, x)[0][0] == 16384

  put-along-axis-16-bit-atomics:
    ops: [put_along_axis]
    dtypes: [float16, bfloat16]
    where: reduce in ("add", "mean", "mul") and N > 1
    findings: [inaccurate]
    subjects: [out]
    ceiling: 8
    accuracy: native
    versions: ">=2.11"
    cause: >-
      scatter_reduce combines repeated indices by 16-bit atomics, with a rounding each.
    repro: |
      import torch
      x, source = torch.zeros(1, device="cuda").bfloat16(), torch.ones(1000, device="cuda").bfloat16()
      assert x.scatter_reduce(0, torch.zeros(1000, device="cuda").long(), source, "sum")[0] == 1000

  put-along-axis-16-bit-sum-stalls:
    ops: [put_along_axis]
    dtypes: [float16, bfloat16]
    where: reduce in ("add", "mean") and N > 64 * length(x, axis)
    findings: [inaccurate]
    subjects: [out]
    ceiling: 600   # the whole sum may be lost
    accuracy: native
    versions: ">=2.11"
    cause: >-
      Over many repeats those roundings add up, and the sum stops growing once a term is under half of its ulp.
    repro: |
      import torch
      x, source = torch.zeros(1, device="cuda").half(), torch.ones(4096, device="cuda").half()
      assert x.scatter_reduce(0, torch.zeros(4096, device="cuda").long(), source, "sum")[0] == 4096

  put-along-axis-float16-partial-product-overflows:
    ops: [put_along_axis]
    dtypes: [float16]
    where: reduce == "mul" and N > 1
    data: largest > 100
    findings: [non_finite]
    subjects: [out]
    sometimes: true
    versions: ">=2.11"
    cause: >-
      scatter_reduce stores the product in float16 after each factor, so it can overflow where the whole product fits.
    repro: |
      import torch
      x, source = torch.full([2], 6e4, device="cuda").half(), torch.tensor([2, 0.5, 0.5, 2], device="cuda").half()
      assert x.scatter_reduce(0, torch.tensor([0, 0, 1, 1], device="cuda"), source, "prod").isfinite().all()

  put-along-axis-mean-16-bit-count-stalls:
    ops: [put_along_axis]
    dtypes: [float16, bfloat16]
    where: reduce == "mean" and N >= (256 if dtype == "bfloat16" else 2048)
    findings: [inaccurate]
    subjects: [out, grad_x, grad_source]
    ceiling: 3000
    accuracy: native
    versions: ">=2.11"
    cause: >-
      scatter_reduce and its backward count an element's terms by adding ones with 16-bit atomics. The count stops at
      256 in bfloat16, and at 2,048 in float16.
    repro: |
      import torch
      x, source = torch.zeros(1, device="cuda").bfloat16(), torch.zeros(1023, device="cuda").bfloat16()
      source[0] = 1024
      assert x.scatter_reduce(0, torch.zeros(1023, device="cuda").long(), source, "mean") == 1

  randperm-no-bfloat16:
    ops: [randperm]
    dtypes: [bfloat16]
    findings: [unsupported]
    versions: ">=2.11"
    cause: No bfloat16 kernel is registered for CUDA.

  roi-align-torchvision-float16-sample-crosses-the-cut:
    ops: [roi_align]
    dtypes: [float16]
    data: out == 0
    findings: [inaccurate]
    subjects: [out]
    ceiling: 2e12   # any float16 in place of 0
    sometimes: true
    versions: ">=2.11"
    cause: >-
      A sample counts as 0 if it is more than a pixel outside the image. torchvision computes its position in float16,
      which can round it across that limit, so a bin that should be 0 gets the value of the edge.
    repro: |
      import torch
      from torchvision.ops import roi_align
      x, box = torch.ones(1, 1, 8, 8, device="cuda").half(), torch.tensor([[0, 0.001, 0, 16, 4]], device="cuda").half()
      assert roi_align(x, box, 1, sampling_ratio=1) == 0  # the sample is at 8.0005

  roi-align-torchvision-float16-one-of-several-samples-crosses-the-cut:
    ops: [roi_align]
    dtypes: [float16]
    where: size > 0
    data: >-
      ((boxes * spatial_scale < 0) | (boxes * spatial_scale > np.tile(x.shape[:1:-1], 2))).any(1)[:, None, None, None]
    findings: [inaccurate]
    subjects: [out]
    ceiling: 1e4
    accuracy: native
    sometimes: true
    versions: ">=2.11"
    cause: >-
      Any other bin of a box that reaches past the image may so gain or lose one sample.
    repro: |
      import torch
      from torchvision.ops import roi_align
      x, box = torch.ones(1, 1, 8, 8, device="cuda").half(), torch.tensor([[0, 2.002, 0, 10, 4]], device="cuda").half()
      assert roi_align(x, box, 1, sampling_ratio=2) == 0.5  # the second sample is at 8.0005

  roi-pool-torchvision-float16-atomic-gradient:
    ops: [roi_pool]
    dtypes: [float16]
    where: grad
    data: out.size > 8 * x.size
    findings: [inaccurate]
    subjects: [grad_x]
    ceiling: 4
    accuracy: native
    sometimes: true
    versions: ">=2.11"
    cause: >-
      The backward adds each bin's gradient to its maximum's by float16 atomics, with a rounding each.
    repro: |
      import torch
      from torchvision.ops import roi_pool
      x = torch.ones(1, 1, 1, 1, device="cuda").half().requires_grad_()
      roi_pool(x, x.new_zeros(4096, 5), 1).sum().backward()
      assert x.grad == 4096

  round-decimals-in-16-bits:
    ops: [round]
    dtypes: [float16, bfloat16]
    where: decimals != 0
    findings: [inaccurate, non_finite]
    subjects: [out]
    ceiling: 3
    versions: ">=2.11"
    cause: >-
      x is scaled by the power of ten in the 16-bit type, which rounds it, and in float16 overflows past 655 for two
      decimals.
    repro: |
      import torch
      assert torch.tensor(677.0, device="cuda").half().round(decimals=2) == 677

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

  scaled-matmul-short-accumulator-shows-whole:
    ops: [scaled_matmul_fp8]
    data: dtype == "float32" or abs(out) < abs(a * scale_a) @ abs(b * scale_b) / 100
    findings: [inaccurate]
    subjects: [out]
    ceiling: 800
    versions: ">=2.11"
    cause: >-
      A float32 result shows all that Hopper's float8 tensor cores lose of a sum, even of two terms. So does a
      narrower one whose terms cancel.
    repro: |
      import torch
      a, one = torch.zeros(32, 32, device="cuda"), torch.ones((), device="cuda")
      a[:, 0], a[:, 1] = 256, 1
      a = a.to(torch.float8_e4m3fn)
      assert (torch._scaled_mm(a, a.T, one, one, out_dtype=torch.float32) == 65537).all()

  scaled-matmul-two-e5m2:
    ops: [scaled_matmul_fp8]
    findings: [unsupported]
    error: two Float8_e5m2
    versions: ">=2.11"
    cause: >-
      cuBLASLt needs at least one operand in e4m3.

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

  scan-16-bit-accumulation:
    ops: [cumsum, cumprod, logcumsumexp]
    dtypes: [float16, bfloat16]
    where: length(x, axis) > 2
    findings: [inaccurate, bias, scale]
    ceiling: 8
    accuracy: native
    versions: ">=2.11"
    cause: >-
      The running value is kept in the 16-bit type.
    repro: |
      import torch
      assert torch.tensor([[256.0] * 2, [1] * 2, [1] * 2], device="cuda").bfloat16().cumsum(0)[-1, 0] == 258

  scan-16-bit-stalls:
    ops: [cumsum, cumprod, logcumsumexp]
    dtypes: [float16, bfloat16]
    where: length(x, axis) > 64
    findings: [inaccurate, bias, scale]
    ceiling: 600   # the whole sum may be lost
    accuracy: native
    versions: ">=2.11"
    cause: >-
      Along a long row those roundings add up, and the running value stops growing once a term is under half of its ulp.
    repro: |
      import torch
      assert torch.ones(1000, 2, device="cuda").bfloat16().cumsum(0)[-1, 0] == 1000

  scan-float16-partial-overflow:
    ops: [cumsum]
    dtypes: [float16]
    data: np.ptp(np.append(out[np.isfinite(out)], 0)) > 6e4   # bounds the sum of any run of neighbours
    findings: [non_finite]
    subjects: [out]
    sometimes: true
    versions: ">=2.11"
    cause: >-
      A partial result in float16 overflows where the running value fits. Two that overflow with opposite signs give
      NaN.
    repro: |
      import torch
      assert torch.tensor([[6e4] * 2, [6e4] * 2, [-6e4] * 2], device="cuda").half().cumsum(0)[-1].isfinite().all()

  svd-float32-jacobi-gradient:
    ops: [svd]
    dtypes: [float32, complex64]
    where: grad and min(x.shape[-2:]) > 32
    findings: [inaccurate]
    subjects: [grad_x]
    ceiling: 16
    versions: ">=2.11"
    sometimes: true
    cause: >-
      The default driver is gesvdj, cuSOLVER's Jacobi method, whose factors are less accurate than LAPACK's. The
      gradient comes out larger by about 2e-4 of itself.
    repro: |
      import torch
      torch.manual_seed(0)
      u, _, vh = torch.linalg.svd(torch.randn(64, 128, device="cuda"), full_matrices=False)
      assert max((each.double().norm(dim=1) - 1).abs().max() for each in (u, vh)) < 2e-6

  svd-float32-jacobi-second-derivative:
    ops: [svd]
    dtypes: [float32, complex64]
    where: grad == 2 and min(x.shape[-2:]) > 8
    findings: [inaccurate]
    subjects: [grad2_x]
    ceiling: 100
    versions: ">=2.11"
    sometimes: true
    cause: >-
      cuSOLVER's Jacobi method stops when the factors are orthogonal to about 1e-5. A second derivative divides that
      error twice by the gaps between the singular values.
    repro: |
      import torch
      torch.manual_seed(0)
      u = torch.linalg.svd(torch.randn(64, 16, 16, device="cuda")).U.double()
      assert (u.mT @ u - torch.eye(16, device="cuda")).abs().max() < 3e-6

  svd-jacobi-graded-matrix:
    ops: [svd]
    data: largest > 1e30 * smallest
    findings: [inaccurate]
    subjects: [u, s, vh]
    ceiling: 1e14   # the factors may be wrong in their first digit, in float64 too
    versions: ">=2.11"
    sometimes: true
    cause: >-
      Where a matrix's elements span most of the type's range, the vectors of cuSOLVER's Jacobi method are not
      orthonormal, and the singular values can be off with them. LAPACK's are right.
    repro: |
      import torch
      torch.manual_seed(0)
      x = torch.randn(64, 64, 64).double() * 2.0 ** torch.randint(-960, 480, (64, 64, 64)).double()
      assert (torch.linalg.svd(x.cuda()).U.norm(dim=1) - 1).abs().max() < 1e-10

  svdvals-complex-sparse-jacobi:
    ops: [svdvals]
    dtypes: [complex64]
    where: max(x.shape[-2:]) <= 32
    data: (x == 0).sum() > x.size / 4
    findings: [inaccurate]
    subjects: [out]
    ceiling: 1e5
    sometimes: true
    versions: ">=2.11"
    cause: >-
      Matrices up to 32 by 32 go to gesvdjBatched, cuSOLVER's Jacobi method. For about one in 1,000 complex ones with
      many zeros, a singular value is off by up to 0.2, where the entries are of size 1.
    repro: |
      import torch
      torch.manual_seed(0)
      x = torch.view_as_complex(torch.tensor([0.0, -0.0] * 4 + [1, -1])[torch.randint(10, (4096, 16, 16, 2))])
      assert (torch.linalg.svdvals(x.cuda()).cpu() - torch.linalg.svdvals(x.cdouble())).abs().max() < 2e-4

  take-along-axis-gradient-16-bit-atomics:
    ops: [take_along_axis]
    dtypes: [float16, bfloat16]
    where: grad and N > 4 * (1 if layout == "expanded" else length(x, axis))
    findings: [inaccurate]
    subjects: [grad_x]
    ceiling: 700
    versions: ">=2.11"
    cause: >-
      gather's backward adds repeated indices by 16-bit atomics, with a rounding each.
    repro: |
      import torch
      x = torch.ones(1, device="cuda").bfloat16().requires_grad_()
      assert torch.autograd.grad(x.gather(0, torch.zeros(1000, device="cuda").long()).sum(), x)[0] == 1000

  upsample-16-bit-atomic-gradient:
    ops: [upsample]
    dtypes: [float16, bfloat16]
    where: grad and mode in ("bilinear", "bicubic", "trilinear")
    findings: [inaccurate]
    subjects: [grad_x]
    ceiling: 4
    sometimes: true
    versions: ">=2.11"
    cause: >-
      The backward adds each sample's share atomically, in the storage type.
    repro: |
      import torch
      x = torch.ones(1, 1, 1, 1, device="cuda").bfloat16().requires_grad_()
      torch.nn.functional.interpolate(x, (32, 32), mode="bicubic").sum().backward()
      assert x.grad > 1000

  vander-16-bit-products:
    ops: [vander]
    dtypes: [float16, bfloat16]
    where: (M if n is None else n) > 3
    findings: [inaccurate, non_finite, bias, scale]
    subjects: [out]
    ceiling: 3
    accuracy: native
    versions: ">=2.11"
    cause: >-
      The powers come from cumprod, which rounds each partial product to 16 bits.
    repro: |
      import torch
      x = torch.linspace(1, 1.3, 33, device="cuda").half()
      assert (torch.vander(x) / torch.vander(x.double()) - 1).abs().max() < 2**-10

  attention-mask-is-finite:
    ops: [attention]
    dtypes: [float16, bfloat16]
    where: MASK and not omitted and size > 0 and D % 8 == 0
    data: largest > 50 and (np.ptp(query @ key.repeat(G, 1).mT, axis=-1) * (scale or D**-0.5) > 6e4).any()
    findings: [inaccurate, non_finite]
    ceiling: 1e300
    versions: ">=2.11"
    sometimes: true
    cause: >-
      For cuDNN, convert_boolean_attn_mask_cudnn turns a masked place into -65504 and not -inf. A masked logit that is
      further above the others than that wins the row.
    repro: |
      import torch
      key = torch.tensor([-300.0, 300.0], device="cuda").half()[:, None].repeat(1, 2, 1, 8)
      mask = torch.tensor([True, False], device="cuda").repeat(1, 2, 2, 1)
      assert (torch.nn.functional.scaled_dot_product_attention(key.abs(), key, key, mask) < 0).all()

  sort-negative-nan-first:
    ops: [sort, argsort, unique, unique_with_index]
    dtypes: [float64, float32, float16, bfloat16]
    data: (np.isnan(x) & np.signbit(x)).any()
    findings: [inaccurate, non_finite]
    ceiling: 1e308   # ulp, as the op is exact: the whole row is one place off
    sometimes: true
    versions: ">=2.11"
    cause: >-
      A long row is radix-sorted by its bits, which puts a NaN with the sign bit set before -inf.
    repro: |
      import math
      import torch
      x = torch.tensor([*range(138), -math.nan]).cuda()
      assert x.sort().values[0] == 0

  copysign-float16-negative-nan:
    ops: [copysign]
    dtypes: [float16]
    where: values == "nan_tail"
    findings: [inaccurate]
    subjects: [out]
    ceiling: 4096   # ulp between x and -x
    versions: ">=2.11"
    cause: >-
      The operands are widened to float32, and the GPU's conversion makes every NaN the positive one.
    repro: |
      import math
      import torch
      y = torch.tensor([-math.nan]).half().cuda()
      assert torch.ones_like(y).copysign(y) == -1

  multinomial-bfloat16-cumulative-sum:
    ops: [multinomial]
    dtypes: [bfloat16]
    where: replacement and K > 128 and num_samples > 4000
    findings: [distribution]
    versions: ">=2.11"
    cause: >-
      With replacement, the cumulative probabilities are kept in bfloat16, where neighbours round to the same number.
      Such a class is never drawn.
    repro: |
      import torch
      drawn = torch.ones(1000, device="cuda").bfloat16().multinomial(100000, replacement=True)
      assert len(drawn.unique()) == 1000

  multinomial-float16-cumulative-sum:
    ops: [multinomial]
    dtypes: [float16]
    where: replacement and num_samples > 4000
    data: ((0 < x) & (x < 2**-11 * x.sum(-1, keepdims=True))).any()
    findings: [distribution]
    sometimes: true
    versions: ">=2.11"
    cause: >-
      With replacement, the cumulative probabilities are kept in float16. A class whose probability is under their
      spacing is drawn too often or never.
    repro: |
      import torch
      drawn = torch.ones(8192, device="cuda").half().multinomial(1000000, replacement=True)
      assert len(drawn.unique()) == 8192

  multinomial-float16-sum-overflows:
    ops: [multinomial]
    dtypes: [float16]
    where: replacement and num_samples > 1
    data: (x.sum(-1) > 65504).any()
    findings: [crashed, raised]
    error: device-side assert
    versions: ">=2.11"
    cause: >-
      With replacement, renormRowsL1 adds a row's weights in float16. Past 65,504 every probability becomes 0, and an
      assertion in the kernel ruins the CUDA context.
    repro: |
      import torch
      torch.full([2], 6e4, device="cuda").half().multinomial(2, replacement=True).cpu()
