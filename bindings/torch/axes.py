from torch import Tensor


def dims(x: Tensor, axis: int | tuple[int, ...] | None) -> int | tuple[int, ...]:
    """For the reductions that do not take None."""
    return tuple(range(x.ndim)) or 0 if axis is None else axis
