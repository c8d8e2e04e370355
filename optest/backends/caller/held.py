"""The caller's kernel, which its process inherits or is sent once, and which messages then only refer to."""

from collections.abc import Callable
from typing import Any

kernel: Callable[..., Any] | None = None


class HeldKernel:
    """Stands for the kernel in the engine, and unpickles as the one that the receiving process holds."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self.__wrapped__ = function
        self.__name__ = getattr(function, "__name__", type(function).__name__)

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self.__wrapped__(*args, **kwargs)

    def __reduce__(self) -> tuple[Any, ...]:
        return _held, ()


def _held() -> Callable[..., Any] | None:
    return kernel
