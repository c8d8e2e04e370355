from torch import Tensor


def maxout(x: Tensor, groups: int, axis: int) -> Tensor:
    axis %= x.ndim
    return x.unflatten(axis, (x.shape[axis] // groups, groups)).amax(axis + 1)
