import paddle
from paddle import Tensor

_LAYOUTS = {"NHWC": 1, "NCHW": 2}


def set_storage(x: Tensor, source: Tensor, shape: list[int] | None, stride: list[int] | None, offset: int) -> Tensor:
    """Paddle counts the offset in bytes, from the start of the storage."""
    x.set_(source, shape, stride, source.offset + offset * source.element_size())
    return x


def transfer_layout(x: Tensor, dst_layout: str) -> Tensor:
    """The op has no public function."""
    target = _LAYOUTS[dst_layout]
    return paddle._legacy_C_ops.transfer_layout(x, "src_layout", 3 - target, "dst_layout", target)
