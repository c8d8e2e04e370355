dims:
  T: {max: 1100}                  # tokens
  H: [2, 1]
  G: [1, 3]                       # query heads for each key head
  KEPT: [0, 6]                    # trailing features that are not turned
  P: [61]                         # positions
alone: {H: 577, G: 577, KEPT: 578}
inputs:
  query: {shape: [T, H * G, 2 * sum(sections) + KEPT]}
  key: {shape: [T, H, 2 * sum(sections) + KEPT]}
  cos: {shape: [P, sum(sections)], range: [-1, 1]}    # tables by position, which have no gradient
  sin: {shape: [P, sum(sections)], range: [-1, 1]}
  positions: {shape: [3, T], index_into: P}           # the rows differ, as an image's do
attrs:
  sections: [[5, 2, 1], [12, 14, 14], [16, 24, 24], [24, 20, 20]]   # the last are Qwen2-VL's and Qwen3-VL's
  interleaved_sections: [false, true]
  interleaved: [false, true]
dtypes: [float32, float16, bfloat16]
outputs:
  new_query:
  new_key:
reference: reference.position.mrope(query, key, cos, sin, positions, sections, interleaved_sections, interleaved)
grad: [query, key]
kernels:
  torch:
    forward: bindings.torch.position.mrope(query, key, cos, sin, positions, sections, interleaved_sections, interleaved)
    double_backward: none
