dims:
  B: {max: 131}
  R: {max: 1031}
inputs:
  fpn_rois:
    shape: [4 * R if B else 0, 4]
    make: reference.regions.proposals(rng, len(fpn_rois), refer_scale)
  rois_num: {dtype: int32, make: reference.regions.counts(rng, len(fpn_rois), B)}
attrs:
  min_level: [2, 3]
  max_level: [5, 4]
  refer_level: [4, 3]
  refer_scale: [224, 100]
  pixel_offset: [false, true]
dtypes: [float64, float32]
outputs:
  multi_rois:
  restore_ind: {dtype: int32}
  rois_num_per_level: {dtype: int32}
reference: >-
  reference.regions.distribute_fpn_proposals(
  fpn_rois, rois_num, min_level, max_level, refer_level, refer_scale, pixel_offset)
tolerance: exact
kernels:
  torch: >-
    bindings.torch.vision.distribute_fpn_proposals(
    fpn_rois, rois_num, min_level, max_level, refer_level, refer_scale, pixel_offset)
  paddle: >-
    paddle.vision.ops.distribute_fpn_proposals(
    fpn_rois, min_level, max_level, refer_level, refer_scale, pixel_offset, rois_num)
