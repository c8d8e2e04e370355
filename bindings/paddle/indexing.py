from typing import Any

from paddle import Tensor


def set_value(x: Tensor, value: Tensor, key: tuple[Any, ...]) -> Tensor:
    x[key] = value
    return x
