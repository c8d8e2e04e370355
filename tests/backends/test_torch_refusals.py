import pytest

from optest.backends.torch.refusals import refuses_dtype


@pytest.mark.parametrize(
    "message",
    [
        "\"addmm_impl_cpu_\" not implemented for 'Half'",
        "expected scalar type Float but found Half",
        "Expected dtype ['fp32', 'fp64'] but got fp16",
        "at 12:8:\n    offsets = pid * 128\nValueError: Expected dtype ['fp32', 'fp64'] but got bf16",
        "FlashAttention only support fp16 and bf16 data type",
        "Only float16 and bfloat16 are supported",
        "x must be a float32 tensor",
        "x must have dtype torch.float16",
        "linalg.det: Low precision dtypes not supported. Got BFloat16",
        "kernel.cu:41: Unsupported dtype Half",
    ],
)
def test_a_refusal(message):
    assert refuses_dtype(message)


@pytest.mark.parametrize(
    "message",
    [
        "Unsupported head_dim 48 for Half",
        "Unsupported head_dim for Half",
        "Unsupported number of heads 3 for BFloat16",
        "hidden_size is not supported for float16",
        "only supports 2D Half tensors",
        "Half is not supported for a sequence length over 4096",
        "mat1 and mat2 shapes cannot be multiplied (3x5 and 3x5)",
        "expected a tensor but found None",
    ],
)
def test_another_complaint(message):
    assert not refuses_dtype(message)
