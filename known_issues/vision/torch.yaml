version: 1
issues:
  conv-no-channels-shape:
    ops: [conv1d, conv2d]
    checks: [zero_size]
    where: C == 0
    findings: [shape]
    versions: ">=2.11"
    cause: >-
      With no input channels, the result has no output channels either. It should be the bias.
    repro: |
      import torch
      assert torch.nn.functional.conv1d(torch.zeros(2, 0, 4), torch.zeros(3, 0, 1)).shape == (2, 3, 4)

  conv-refuses-empty-weight:
    ops: [conv1d, conv2d, conv2d_transpose, conv3d_transpose]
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

  pool-refuses-no-channels:
    ops: [adaptive_avg_pool3d, avg_pool2d, linear_interp, max_pool2d_with_index, max_pool3d_with_index, pool3d,
      unfold_im2col, upsample]
    checks: [zero_size]
    where: C == 0
    findings: [raised]
    versions: ">=2.11"
    cause: >-
      Only the batch may be empty.
    repro: |
      import torch
      torch.nn.functional.avg_pool2d(torch.zeros(2, 0, 4, 4), 2)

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

  interpolate-refuses-empty-axes:
    ops: [linear_interp, upsample]
    checks: [zero_size]
    where: 0 in x.shape[2:]
    findings: [raised]
    error: Input and output sizes should be greater than 0
    versions: ">=2.11"
    cause: >-
      An empty spatial axis is refused, even where a scale factor leaves the result empty too.
    repro: |
      import torch
      torch.nn.functional.interpolate(torch.zeros(1, 1, 0, 2), scale_factor=2)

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

  grid-sample-no-second-derivative:
    ops: [grid_sample]
    checks: [double_gradient]
    findings: [raised, no_backward]
    error: grid_sampler_2d_backward is not implemented
    versions: ">=2.11,<2.13"
    cause: >-
      The backward has no derivative of its own.

  # The rest show only where torchvision is installed, which is why each is marked `sometimes`.
  vision-torchvision-no-bfloat16:
    ops: [deform_conv2d, roi_align, roi_pool]
    dtypes: [bfloat16]
    findings: [unsupported]
    sometimes: true
    versions: ">=2.11"
    cause: >-
      torchvision has no bfloat16 kernel.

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

  deform-conv2d-torchvision-float16-positions:
    ops: [deform_conv2d]
    dtypes: [float16]
    where: size > 0
    findings: [inaccurate, non_finite]
    ceiling: 400
    sometimes: true
    versions: ">=2.11"
    cause: >-
      torchvision computes positions and interpolates in float16, so the error grows with the image.
    repro: |
      import torch
      from torchvision.ops import deform_conv2d
      x, offset = (torch.arange(1100) % 2).view(1, 1, 1, -1).half(), torch.zeros(1, 2, 1, 1100).half()
      offset[:, 1] = 0.5
      assert deform_conv2d(x, offset, torch.ones(1, 1, 1, 1).half())[0, 0, 0, 1050] == 0.5

  roi-align-torchvision-float16-arithmetic:
    ops: [roi_align]
    dtypes: [float16]
    findings: [inaccurate, non_finite, bias, scale]
    ceiling: 2600
    sometimes: true
    versions: ">=2.11"
    cause: >-
      torchvision computes positions and sums a bin's samples in float16, so a long sum stalls or overflows.
    repro: |
      import torch
      from torchvision.ops import roi_align
      assert roi_align(torch.ones(1, 1, 64, 64).half(), torch.tensor([[0, 0, 0, 64, 64]]).half(), 1) == 1

  roi-align-torchvision-empty-image:
    ops: [roi_align]
    checks: [zero_size]
    where: H * W == 0
    findings: [non_finite, inaccurate, unwritten, crashed]
    ceiling: 1e300
    sometimes: true
    versions: ">=2.11"
    cause: >-
      torchvision samples an image that has no pixels, and so reads the memory around it.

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

  roi-pool-torchvision-float64-starts-from-float32-limit:
    ops: [roi_pool]
    dtypes: [float64]
    where: values in ("ladder", "scattered")
    findings: [inaccurate]
    ceiling: 2e16
    sometimes: true
    versions: ">=2.11"
    cause: >-
      torchvision starts from -FLT_MAX in float64 too, and gives that for a bin of smaller numbers.
    repro: |
      import torch
      from torchvision.ops import roi_pool
      x = torch.full((1, 1, 1, 1), -1e40, dtype=torch.float64)
      assert roi_pool(x, torch.zeros(1, 5).double(), 1) == x
