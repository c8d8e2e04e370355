version: 1
issues:
  conv-16-bit-rounded-before-bias:
    ops: [conv1d, conv2d, conv2d_transpose, conv3d_transpose]
    dtypes: [float16, bfloat16]
    where: size > 0
    findings: [inaccurate, bias]
    subjects: [out]
    ceiling: 400
    versions: ">=2.11"
    cause: >-
      cuDNN's result is rounded to 16 bits before a second kernel adds the bias.
    repro: |
      import torch
      x, weight = torch.tensor([1.0, 2.0**-9], device="cuda").bfloat16(), torch.ones(2, device="cuda").bfloat16()
      assert torch.nn.functional.conv2d(x.view(1, 2, 1, 1), weight.view(1, 2, 1, 1), -weight[:1]) == 2.0**-9

  conv-float16-overflows-inside:
    ops: [conv1d, conv2d, conv2d_transpose, conv3d_transpose]
    dtypes: [float16]
    where: values in ("x300", "ladder", "scattered", "dense")
    findings: [non_finite]
    subjects: [out]
    sometimes: true
    versions: ">=2.11"
    cause: >-
      A partial result overflows float16 before the bias or the other terms bring it back into range.
    repro: |
      import torch
      x, weight = torch.tensor([6e4, 6e3], device="cuda").half(), torch.ones(2, device="cuda").half()
      assert torch.nn.functional.conv2d(x.view(1, 2, 1, 1), weight.view(1, 2, 1, 1), -x[1:]).isfinite()

  conv3d-transpose-nan-crosses-groups:
    ops: [conv3d_transpose]
    dtypes: [float32, float16, bfloat16]
    where: groups > 1 and ("nan" in values or "inf" in values)
    findings: [non_finite]
    sometimes: true
    versions: ">=2.11"
    cause: >-
      A NaN or an infinity in one group gives NaN at the same places in the other, as if cuDNN joined the groups with
      zero weights.
    repro: |
      import torch
      x, weight = torch.ones(2, 6, 2, 3, 139, device="cuda"), torch.ones(6, 2, 2, 3, 3, device="cuda")
      x[1, 0, 0, 0, 46] = torch.nan
      assert torch.nn.functional.conv_transpose3d(x, weight, groups=2)[:, 2:].isfinite().all()

  adaptive-avg-pool2d-channels-last-16-bit-reciprocal:
    ops: [adaptive_avg_pool2d]
    dtypes: [float16, bfloat16]
    where: layout == "channels_last"
    findings: [bias]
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

  grid-sample-16-bit-backward:
    ops: [grid_sample]
    dtypes: [float16, bfloat16]
    where: grad
    findings: [inaccurate]
    subjects: [grad_x, grad_grid]
    ceiling: 500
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
    ceiling: 1000
    versions: ">=2.11"
    cause: >-
      Each tap's position is passed in the storage type, which in bfloat16 holds whole numbers only up to 256.
    repro: |
      import torch
      x = (torch.arange(3000, device="cuda") % 2).view(1, 1, 1, -1).bfloat16()
      grid = torch.tensor([[[[0.5, 0]]]], device="cuda").bfloat16()
      assert torch.nn.functional.grid_sample(x, grid, "bicubic", align_corners=False) == 0.5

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
