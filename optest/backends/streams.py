"""What a backend on a GPU provides for the check `execution`."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection
from contextlib import AbstractContextManager
from typing import Any


class Uncapturable(Exception):
    """The call cannot be recorded in a CUDA graph."""

    def __init__(self, cause: object, began: bool) -> None:
        """A capture that `began` and then failed leaves the process unfit for further calls."""
        super().__init__(str(cause).partition("\n")[0])
        self.began = began


class Streams(ABC):
    @abstractmethod
    def other(self) -> AbstractContextManager[object]:
        """Make a stream current that neither waits for the default one nor holds it up."""

    @abstractmethod
    def arrive_late(self, names: Collection[str], seconds: float) -> None:
        """Spoil these buffers now, and have the current stream put them right after a while."""

    @abstractmethod
    def capture(self, call: Callable[[], Any], reset: Callable[[], None]) -> tuple[Any, Callable[[], None]]:
        """What the call returns, and a function that replays it. `reset` must follow any call that is really made."""

    def load(self) -> None:  # noqa: B027 - without it, blocks are still scheduled by chance
        """Start other work on the device, which changes the order in which a kernel's blocks run."""


def spoiled_byte(is_inexact: bool) -> int:
    """NaN in any float. An index stays in range."""
    return 0xFF if is_inexact else 0
