extends: lora_segment_matmul
kernels:
  vllm_torch:
    backend: torch
    forward: vllm_kernels.lora(y, x, lora_a, lora_b, lora_ids, scale, OFFSET, accumulate)
    dtypes: [float32, bfloat16]   # it holds the low-rank product in this type, which overflows float16
    accuracy: native              # the product is rounded before it is added
