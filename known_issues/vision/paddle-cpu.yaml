version: 1
issues:
  vision-no-16-bit-kernels:
    ops: [channel_shuffle, conv1d, conv2d, conv2d_transpose, conv3d_transpose, deform_conv2d, grid_sample,
      max_pool2d_with_index, max_pool3d_with_index, pixel_shuffle, pixel_unshuffle, roi_align, roi_pool, temporal_shift,
      unfold_im2col]
    dtypes: [float16, bfloat16]
    findings: [unsupported]
    versions: ">=3.3"
    cause: >-
      The CPU build registers no kernel for float16 or bfloat16.

  pool-no-bfloat16-kernels:
    ops: [adaptive_avg_pool2d, adaptive_avg_pool3d, avg_pool2d, pool3d]
    dtypes: [bfloat16]
    findings: [unsupported]
    versions: ">=3.3"
    cause: >-
      The CPU build registers no kernel for bfloat16.

  upsample-area-no-bfloat16-kernel:
    ops: [upsample]
    dtypes: [bfloat16]
    where: mode == "area"
    findings: [unsupported]
    versions: ">=3.3"
    cause: >-
      This mode is an adaptive pool, which has no bfloat16 kernel on the CPU.

  pool-no-float16-second-derivative:
    ops: [adaptive_avg_pool2d, avg_pool2d]
    dtypes: [float16]
    checks: [double_gradient]
    findings: [unsupported]
    versions: ">=3.3"
    cause: >-
      The CPU build registers pool2d_double_grad for float32 and float64 alone.

  conv2d-transpose-no-second-derivative:
    ops: [conv2d_transpose]
    dtypes: [float64, float32]
    checks: [double_gradient]
    findings: [unsupported]
    versions: ">=3.3"
    cause: >-
      The CPU build registers no conv2d_transpose_double_grad.

  conv2d-transpose-second-derivative-frozen-input:
    ops: [conv2d_transpose]
    checks: [double_gradient]
    where: '"x" in frozen or "weight" in frozen'
    findings: [raised]
    error: Unable to fill empty grad inputs
    versions: ">=3.3"
    cause: >-
      The double backward tries to fill in the gradient of a frozen input's gradient, whose shape was never recorded.
    repro: |
      import paddle
      import paddle.nn.functional as F
      weight = paddle.ones([1, 1, 1, 1], requires_grad=True)
      (first,) = paddle.grad(F.conv2d_transpose(paddle.ones([1, 1, 1, 1]), weight) ** 2, weight, create_graph=True)
      assert paddle.grad(first, weight)[0].item() == 2

  conv-second-derivative-frozen-input:
    ops: [conv1d, conv2d]
    checks: [double_gradient]
    where: '"x" in frozen'
    findings: [inaccurate]
    subjects: [grad2_out]
    ceiling: 1e7
    versions: ">=3.3"
    cause: >-
      With x frozen, the double backward gives the upstream gradient nothing from the weight's gradient, so a second
      derivative by the first layer's weights silently loses that term.
    repro: |
      import paddle
      import paddle.nn.functional as F
      weight = paddle.ones([1, 1, 1, 1], requires_grad=True)
      (first,) = paddle.grad(F.conv2d(paddle.ones([1, 1, 1, 1]), weight) ** 2, weight, create_graph=True)
      assert paddle.grad(first + weight, weight)[0].item() == 3

  conv-refuses-no-filters:
    ops: [conv1d, conv2d]
    where: F == 0
    findings: [raised]
    error: size of filter at axis 0
    versions: ">=3.3"
    cause: >-
      A weight with no filters is refused.
    repro: |
      import paddle
      import paddle.nn.functional as F
      assert F.conv2d(paddle.ones([1, 2, 3, 3]), paddle.ones([0, 2, 1, 1])).shape[1] == 0

  conv-no-channels-shape:
    ops: [conv1d, conv2d]
    where: C == 0
    findings: [raised, shape]
    error: Broadcast dimension mismatch
    versions: ">=3.3"
    cause: >-
      With no input channels the result has no channels either, so the bias does not fit it.
    repro: |
      import paddle
      import paddle.nn.functional as F
      assert F.conv2d(paddle.ones([1, 0, 3, 3]), paddle.ones([2, 0, 1, 1])).shape[1] == 2

  conv-same-padding-drops-dilation:
    ops: [conv1d, conv2d, conv3d]
    where: padding == "same" and dilation != 1
    findings: [inaccurate]
    ceiling: 1e17
    versions: ">=3.3"
    cause: >-
      Working out "same" padding resets the dilation to 1, without a word.
    repro: |
      import paddle
      import paddle.nn.functional as F
      x = paddle.to_tensor([[[1.0, 0, 0, 0, 1]]])
      assert F.conv1d(x, paddle.ones([1, 1, 3]), padding="same", dilation=2)[0, 0, 2] == 2

  pool-window-in-the-padding:
    ops: [avg_pool2d, max_pool2d_with_index, max_pool3d_with_index, pool3d]
    where: ceil_mode and (padding != 0 or stride not in (None, 1, 2))
    findings: [shape]
    versions: ">=3.3"
    cause: >-
      With ceil_mode, a last window that starts beyond the input is kept. It holds no element, so its average is NaN,
      and its maximum is -3.4e38 at index -1.
    repro: |
      import paddle
      import paddle.nn.functional as F
      assert (F.avg_pool2d(paddle.ones([1, 1, 3, 3]), 2, padding=1, ceil_mode=True) == 1).all()

  avg-pool-divisor-override-at-edges:
    ops: [avg_pool2d, pool3d]
    where: divisor_override and (padding != 0 or ceil_mode)
    findings: [inaccurate]
    ceiling: 1e16
    versions: ">=3.3"
    cause: >-
      divisor_override rescales the average by the whole window's size, although a window at the edge was divided by
      a smaller count.
    repro: |
      import paddle
      import paddle.nn.functional as F
      assert F.avg_pool2d(paddle.ones([1, 1, 2, 2]), 2, padding=1, divisor_override=1).sum() == 4

  avg-pool-divisor-override-rounds-thrice:
    ops: [avg_pool2d, pool3d]
    dtypes: [float16]
    where: divisor_override
    findings: [inaccurate, non_finite]
    subjects: [out]
    ceiling: 5
    versions: ">=3.3"
    cause: >-
      The average is rounded to float16, then multiplied by the window's size and divided by divisor_override in float16.
    repro: |
      import paddle
      import paddle.nn.functional as F
      assert F.avg_pool2d(paddle.full([1, 1, 2, 2], 2e4, "float16"), 2, divisor_override=4).item() == 2e4

  avg-pool-float64-gradient-in-float32:
    ops: [adaptive_avg_pool2d, adaptive_avg_pool3d, avg_pool2d, pool3d]
    dtypes: [float64]
    where: grad
    findings: [inaccurate]
    subjects: [grad_x]
    ceiling: 30
    versions: ">=3.3"
    cause: >-
      The backward holds the reciprocal of the window's size in float32.
    repro: |
      import paddle
      import paddle.nn.functional as F
      x = paddle.ones([1, 1, 3, 3], "float64", requires_grad=True)
      assert abs(paddle.grad(F.avg_pool2d(x, 3), x)[0].sum().item() - 1) < 1e-12

  adaptive-avg-pool-float16-count:
    ops: [adaptive_avg_pool2d, adaptive_avg_pool3d]
    dtypes: [float16]
    where: H * W > 1024
    findings: [inaccurate]
    subjects: [out]
    ceiling: 3
    sometimes: true
    versions: ">=3.3"
    cause: >-
      The number of elements in a bin is rounded to float16. Past 65,504 it is infinite, and the average is 0.
    repro: |
      import paddle
      import paddle.nn.functional as F
      assert F.adaptive_avg_pool2d(paddle.ones([1, 1, 256, 256], "float16"), 1).item() == 1

  max-pool-skips-nan-and-minus-infinity:
    ops: [max_pool2d_with_index, max_pool3d_with_index, roi_pool]
    where: values.startswith(("nan_", "-inf_")) or values == "pairs"
    findings: [non_finite, malformed]
    versions: ">=3.3"
    cause: >-
      The search starts from the least finite number and keeps what is greater. So a NaN is passed over, and a window
      with nothing else gives that number, at index -1.
    repro: |
      import paddle
      import paddle.nn.functional as F
      assert F.max_pool2d(paddle.full([1, 1, 2, 2], -float("inf")), 2, return_mask=True)[0].isinf()

  max-pool-float64-starts-from-float32-limit:
    ops: [max_pool2d_with_index, max_pool3d_with_index]
    dtypes: [float64]
    where: values in ("ladder", "scattered")
    findings: [inaccurate, malformed]
    ceiling: 2e16
    versions: ">=3.3"
    cause: >-
      The search starts from -FLT_MAX in float64 too, and gives that, at index -1, for a window of smaller numbers.
    repro: |
      import paddle
      import paddle.nn.functional as F
      assert F.max_pool2d(paddle.full([1, 1, 2, 2], -1e40, "float64"), 2, return_mask=True)[0].item() == -1e40

  deform-conv2d-frozen-mask-crashes:
    ops: [deform_conv2d]
    where: '"mask" in frozen'
    findings: [crashed]
    versions: ">=3.3"
    cause: >-
      The backward writes the mask's gradient through a null pointer when the mask is frozen.
    repro: |
      import paddle
      x, offset = paddle.ones([1, 1, 1, 1]), paddle.zeros([1, 2, 1, 1], requires_grad=True)
      paddle.vision.ops.deform_conv2d(x, offset, x, mask=x).sum().backward()

  deform-conv2d-frozen-offset-loses-mask-gradient:
    ops: [deform_conv2d]
    where: '"offset" in frozen'
    findings: [no_gradient, inaccurate]
    subjects: [grad_mask]
    ceiling: 1e10
    versions: ">=3.3"
    cause: >-
      The mask's gradient is worked out only together with the offset's.
    repro: |
      import paddle
      x, mask = paddle.ones([1, 1, 1, 1]), paddle.ones([1, 1, 1, 1], requires_grad=True)
      paddle.vision.ops.deform_conv2d(x, paddle.zeros([1, 2, 1, 1]), x, mask=mask).sum().backward()
      assert mask.grad.item() == 1

  grid-sample-frozen-input-crashes:
    ops: [grid_sample]
    where: '"x" in frozen'
    findings: [crashed]
    versions: ">=3.3"
    cause: >-
      The backward writes the image's gradient through a null pointer when only the grid needs one, as in a spatial
      transformer on the input image.
    repro: |
      import paddle
      grid = paddle.zeros([1, 1, 1, 2], requires_grad=True)
      paddle.nn.functional.grid_sample(paddle.ones([1, 1, 2, 2]), grid).sum().backward()

  interpolate-float64-positions-in-float32:
    ops: [linear_interp, upsample]
    dtypes: [float64]
    where: mode != "nearest"
    findings: [inaccurate]
    ceiling: 1.2e9
    versions: ">=3.3"
    cause: >-
      The spacing of the samples and their weights are held in float32.
    repro: |
      import paddle
      x = paddle.to_tensor([[[0.0, 3.0]]], "float64")
      out = paddle.nn.functional.interpolate(x, [4], mode="linear", align_corners=True)
      assert abs(out[0, 0, 1].item() - 1) < 1e-12

  linear-interp-single-output-gradient:
    ops: [linear_interp]
    where: size == [1] and not align_corners
    findings: [inaccurate]
    subjects: [grad_x]
    ceiling: 2e9
    versions: ">=3.3"
    cause: >-
      For an output of length 1 the forward reads the centre, but the backward sends the gradient to the first pixel.
    repro: |
      import paddle
      x = paddle.ones([1, 1, 3], requires_grad=True)
      assert paddle.grad(paddle.nn.functional.interpolate(x, [1], mode="linear"), x)[0][0, 0, 1] == 1

  upsample-single-output-reads-the-corner:
    ops: [upsample]
    where: mode in ("bilinear", "bicubic") and not align_corners and (size and 1 in size or scale_factor == 0.75 and 2 in (H, W))
    findings: [inaccurate]
    ceiling: 1e15
    versions: ">=3.3"
    cause: >-
      Along an output axis of length 1 the spacing is taken as 0, so the sample lies at the edge and not at the centre.
    repro: |
      import paddle
      assert paddle.nn.functional.upsample(paddle.arange(4.0).reshape([1, 1, 2, 2]), [1, 1], mode="bilinear") == 1.5

  upsample-area-ignores-data-format:
    ops: [upsample]
    where: mode == "area" and data_format == "NHWC"
    findings: [shape, inaccurate]
    ceiling: 1e15
    versions: ">=3.3"
    cause: >-
      The data format is not passed on to the adaptive pool, which resizes the width and the channels.
    repro: |
      import paddle
      out = paddle.nn.functional.upsample(paddle.ones([1, 4, 4, 3]), [2, 2], mode="area", data_format="NHWC")
      assert out.shape == [1, 2, 2, 3]

  interpolate-refuses-empty-axes:
    ops: [linear_interp, upsample]
    where: 0 in x.shape[1:]
    findings: [raised]
    error: should be larger than 0
    versions: ">=3.3"
    cause: >-
      Shape inference refuses an empty axis after the second, even where a scale factor leaves the result empty too.
    repro: |
      import paddle
      assert paddle.nn.functional.upsample(paddle.ones([1, 1, 0, 2]), scale_factor=2).shape == [1, 1, 0, 4]

  upsample-empty-height-channels-last:
    ops: [upsample]
    where: x.shape[1] == 0 and data_format == "NHWC"
    findings: [raised]
    error: The meta data must be valid
    versions: ">=3.3"
    cause: >-
      A scaled height of 0 is taken for an unknown one, and the result cannot be allocated.
    repro: |
      import paddle
      paddle.nn.functional.upsample(paddle.ones([1, 0, 2, 1]), scale_factor=2, mode="bilinear", data_format="NHWC")

  roi-align-flat-box-is-nan:
    ops: [roi_align]
    where: aligned and sampling_ratio <= 0
    findings: [non_finite]
    subjects: [out]
    versions: ">=3.3"
    cause: >-
      A box with no width or no height has no samples, and their sum is divided by that count.
    repro: |
      import paddle
      boxes, boxes_num = paddle.to_tensor([[1.0, 1, 1, 2]]), paddle.to_tensor([1], "int32")
      assert paddle.vision.ops.roi_align(paddle.ones([1, 1, 3, 3]), boxes, boxes_num, 1).isfinite()

  roi-align-outside-reads-first-pixel:
    ops: [roi_align]
    where: values.endswith(("_first", "_prefix", "_row")) or values == "pairs"
    findings: [non_finite]
    subjects: [out]
    sometimes: true
    versions: ">=3.3"
    cause: >-
      A sample outside the image is the first pixel times 0, which is NaN if that pixel is not finite.
    repro: |
      import paddle
      boxes, boxes_num = paddle.to_tensor([[9.0, 9, 11, 11]]), paddle.to_tensor([1], "int32")
      assert paddle.vision.ops.roi_align(paddle.full([1, 1, 3, 3], float("inf")), boxes, boxes_num, 1) == 0

  roi-align-thin-box-gradient:
    ops: [roi_align]
    where: aligned
    findings: [inaccurate]
    subjects: [grad_x]
    ceiling: 1e10
    versions: ">=3.3"
    cause: >-
      The backward widens every box to one pixel, which the forward does only when `aligned` is false. So the gradient of
      a thinner box goes to the wrong pixels.
    repro: |
      import paddle
      x = paddle.arange(9.0).reshape([1, 1, 3, 3])
      x.stop_gradient = False
      out = paddle.vision.ops.roi_align(x, paddle.to_tensor([[1, 1, 1.5, 1.5]]), paddle.to_tensor([1], "int32"), 1)
      assert (paddle.grad(out, x)[0] * x).sum() == out.sum()  # the op is linear
