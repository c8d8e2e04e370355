aliases: [set_]
inputs:
  x: {shape: [[7, 11], [0]]}      # it gives up its own memory, and becomes the result
  source: {shape: [..., N]}
attrs:
  shape: {values: reference.shape_arguments.views(source)}
  stride: {values: reference.shape_arguments.strides(shape)}
  offset: {values: reference.shape_arguments.offsets(source, shape)}
dtypes: [float64, float32, float16, bfloat16, int64, bool]
outputs:
  out: {may_alias: source}
reference: reference.shape.set_storage(source, shape, stride, offset)
tolerance: {accuracy: exact, keeps: [limits, signed_zero, subnormals]}
kernels:
  torch:
    forward: bindings.torch.shape.set_storage(x, source, shape, stride, offset)
    where: &dense contiguous or shape is None   # a new view reads the memory, whatever the source's strides
  paddle:
    forward: bindings.paddle.shape.set_storage(x, source, shape, stride, offset)
    where: *dense
