dims:
  B: {max: 9}
  C: {max: 67}
  H: {max: 11}
  W: {max: 67}
  R: {max: 33}
alone: {B: 577, C: 577, H: 577, W: 577, R: 577}
inputs:
  x: {shape: [B, C, 3 * H, 2 * W]}
  boxes:
    shape: [2 * R if B else 0, 4]
    make: reference.regions.boxes(rng, len(boxes), *x.shape[2:], spatial_scale)
  boxes_num: {dtype: int32, make: reference.regions.counts(rng, len(boxes), B)}
attrs:
  output_size: [(3, 2), 1, 7]
  spatial_scale: [1.0, 0.25]
  sampling_ratio: [-1, 2]
  aligned: [true, false]
dtypes: [float64, float32, float16, bfloat16]
outputs:
  out:
    ignore: >-
      reference.regions.on_the_cut(x, boxes, output_size, spatial_scale, sampling_ratio, aligned)
      | reference.resampling.undecided_at(
      reference.regions.roi_align, x, boxes, boxes_num, output_size, spatial_scale, sampling_ratio, aligned)
reference: reference.regions.roi_align(x, boxes, boxes_num, output_size, spatial_scale, sampling_ratio, aligned)
tolerance:
  floor: reference.resampling.floor(x)
grad: [x]
kernels:
  torch:
    forward: bindings.torch.vision.roi_align(x, boxes, boxes_num, output_size, spatial_scale, sampling_ratio, aligned)
    double_backward: none
  paddle:
    forward: paddle.vision.ops.roi_align(x, boxes, boxes_num, output_size, spatial_scale, sampling_ratio, aligned)
    double_backward: none
