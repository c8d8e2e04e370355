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
    ops: [adaptive_avg_pool2d, adaptive_avg_pool3d, avg_pool2d, linear_interp, max_pool2d_with_index,
      max_pool3d_with_index, pool3d, unfold_im2col, upsample]
    checks: [zero_size]
    where: C == 0
    findings: [raised]
    versions: ">=2.11"
    cause: >-
      Only the batch may be empty. adaptive_avg_pool2d takes an input with no channels, and refuses its backward.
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
