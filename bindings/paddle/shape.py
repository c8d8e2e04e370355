import paddle
from paddle import Tensor

_NHWC, _NCHW = 1, 2


def set_storage(x: Tensor, source: Tensor, shape: list[int] | None, stride: list[int] | None, offset: int) -> Tensor:
    """Paddle counts the offset in bytes, from the start of the storage."""
    x.set_(source, shape, stride, source.offset + offset * source.element_size())
    return x


def to_channels_last(x: Tensor) -> Tensor:
    """transfer_layout has no public function. It goes by the tensor's own layout tag, which starts as NCHW."""
    return paddle._legacy_C_ops.transfer_layout(x, "src_layout", _NCHW, "dst_layout", _NHWC)
