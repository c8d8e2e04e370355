version: 1
issues:
  pool3d-no-16-bit-kernel:
    ops: [pool3d]
    dtypes: [float16, bfloat16]
    findings: [unsupported]
    versions: ">=2.11"
    cause: >-
      The CPU has no avg_pool3d for float16 or bfloat16.

  adaptive-avg-pool3d-16-bit-sum:
    ops: [adaptive_avg_pool3d]
    dtypes: [float16, bfloat16]
    where: output_size != 1 and size > 0
    findings: [inaccurate, non_finite, bias, scale]
    subjects: [out]
    ceiling: 3500
    versions: ">=2.11"
    cause: >-
      A bin is summed in the storage type, so a long sum stalls or overflows. The average of 4,000 bfloat16 ones is 0.064.
    repro: |
      import torch
      x = torch.ones(1, 1, 2, 2, 2000).bfloat16()
      assert (torch.nn.functional.adaptive_avg_pool3d(x, (1, 1, 2)) == 1).all()

  conv-bfloat16-pairs-spread-nan:
    ops: [conv1d, conv2d]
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
      x = torch.ones(3, 3, 141).bfloat16()
      x[-1, -1, -1] = torch.nan
      assert torch.nn.functional.conv1d(x, torch.ones(7, 3, 3).bfloat16()).isnan().sum() == 7

  conv-transpose-float16-sum:
    ops: [conv2d_transpose, conv3d_transpose]
    dtypes: [float16]
    where: size > 0
    findings: [inaccurate, non_finite, bias]
    subjects: [out]
    ceiling: 450
    sometimes: true
    versions: ">=2.11"
    cause: >-
      Where oneDNN has no float16, the fallback rounds each tap's product to float16, and adds those and the bias in float16.
    repro: |
      import torch
      x = torch.tensor([[[[1.0, 1, 2048]]]]).half()
      assert torch.nn.functional.conv_transpose2d(x, torch.ones_like(x))[0, 0, 0, 2] == 2050

  interpolate-16-bit-weights:
    ops: [linear_interp, upsample]
    dtypes: [float16, bfloat16]
    where: mode not in ("nearest", "area")
    findings: [inaccurate, bias]
    subjects: [out]
    ceiling: 2000
    versions: ">=2.11"
    cause: >-
      The weights are rounded to the storage type, so they do not add up to 1.
    repro: |
      import torch
      x = torch.tensor([[[1.0, -2.0]]]).bfloat16()
      assert abs(torch.nn.functional.interpolate(x, 4, mode="linear", align_corners=True)[0, 0, 1]) < 1e-5

  grid-sample-16-bit-positions:
    ops: [grid_sample]
    dtypes: [float16, bfloat16]
    where: size > 0
    findings: [inaccurate, non_finite, bias, scale]
    ceiling: 1.1e6
    versions: ">=2.11"
    cause: >-
      Positions are computed in the storage type, and so can be whole pixels off. One that overflows gives NaN in
      float16, and in bfloat16 reads a pixel instead of the padding.
    repro: |
      import torch
      x, grid = (torch.arange(3000) % 2).view(1, 1, 1, -1).bfloat16(), torch.tensor([[[[0.5, 0]]]]).bfloat16()
      assert torch.nn.functional.grid_sample(x, grid, align_corners=False) == 0.5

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
