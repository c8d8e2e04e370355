"""What a backend provides. It lives in the kernel's process, and judges nothing."""

import math
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from typing import Any

import numpy as np

from optest.backends.calls import Margins, Request, Tensor
from optest.backends.streams import Streams
from optest.cases.layouts import lay_out
from optest.cases.model import Stretch
from optest.formats.buffers import Buffer
from optest.formats.elements import FORMATS, Array
from optest.ops.expressions import Expression
from optest.ops.model import Kernel

Leaves = dict[str, Any]  # the framework's own tensors, by leaf
CACHE_BYTES = 2**28  # more than the last-level cache of any GPU, and of most CPUs
_MOST_STRETCHED = 2**26  # elements that are built on the host


class LayoutUnavailable(Exception):
    """The framework would copy this layout away."""


class NoBackward(Exception):
    """The result is not connected to the inputs."""


class Backend(ABC):
    """Registered under the entry point group `optest.backends`.

    Importing its module may import the framework but must run no op: the process is forked afterwards.
    """

    device: str
    # Under compute-sanitizer, which guard bands and poison would blind: add none, and leave destinations unwritten.
    sanitized: bool = False
    mutable: bool = True  # whether a kernel can write into its tensors

    @abstractmethod
    def __init__(self, device: str | None) -> None:
        """Use `device`, or the GPU if there is one. Raise UnavailableError, with what to do, if it is missing."""

    @classmethod  # noqa: B027 - most have nothing to add
    def preload(cls) -> None:
        """Import what the framework would at its first calls, so that a process forked after a crash need not."""

    @abstractmethod
    def environment(self) -> dict[str, Any]:
        """`version`, the hardware, and the switches that change results."""

    def load(self, kernel: Kernel, expression: Expression, bound: set[str]) -> dict[str, Any]:
        """Import or build what `expression` calls, outside any case's timeout. Returns names for its scope."""
        expression.namespace(bound)
        return {}

    def evaluate(self, expression: Expression, scope: Mapping[str, Any]) -> Any:
        """Call the kernel. Whatever this raises, other than an OptestError, is the kernel's failure."""
        return expression.run(scope)

    @abstractmethod
    def dtype(self, name: str) -> Any:
        """The framework's object for a dtype."""

    @abstractmethod
    def place(self, name: str, buffer: Buffer) -> Any:
        """The framework's tensor over a copy of the buffer's memory."""

    @abstractmethod
    def read(self, value: Any) -> Tensor:
        """Raise TypeError if it is not one of the framework's tensors."""

    def refill(self, name: str, tensor: Any, buffer: Buffer) -> Any:
        """Update a tensor that was placed, as an optimizer would. Where tensors are immutable, it is a new one."""
        return self.place(name, buffer)

    def place_stretched(self, name: str, buffer: Buffer, stretch: Stretch) -> Any:
        """Like `place`, but left out of `memory`. A huge tensor has to be built on the device."""
        shape, fmt = stretch.shape(name, buffer.shape), FORMATS[buffer.dtype]
        if math.prod(shape) > _MOST_STRETCHED:
            raise LayoutUnavailable("this backend cannot build a huge tensor")
        tiles = fmt.decode(buffer.view()).reshape(3, -1)
        return self.place(f"stretched_{name}", lay_out(tiles[stretch.order()].reshape(shape), fmt))

    def rows(self, value: Any, start: int, stop: int) -> Tensor:
        """Part of a tensor that is too large to `read`."""
        return self.read(value[start:stop])

    @abstractmethod
    def memory(self) -> dict[str, Array]:
        """The present contents of each buffer of this call. A large input that is unchanged may be left out."""

    def margins(self) -> list[Margins]:
        """The guard bands of what the kernel allocated in this call."""
        return []

    @contextmanager
    def call(self, request: Request) -> Iterator[None]:
        """Around one request: seed the framework, poison fresh memory, and forget the tensors afterwards."""
        yield

    def differentiate(
        self, forward: Callable[[Leaves], Leaves], inputs: Leaves, request: Request, upstream: Leaves, tangents: Leaves
    ) -> Iterator[Mapping[str, Any]]:
        """Yield the outputs, then the gradients by `request.wrt`, then, given tangents, `Outcome.second`."""
        yield forward(inputs)
        raise NoBackward("this backend has no automatic differentiation")

    def timed(self, call: Callable[[], Any]) -> tuple[Any, float]:
        """What `call` returns, and the seconds until the whole device is done with it, from cold caches."""
        self.evict()
        start = time.perf_counter()
        self.wait(returned := call())
        return returned, time.perf_counter() - start

    def release(self) -> None:  # noqa: B027
        """Hand the memory that is only cached back to the device."""

    def evict(self) -> None:
        """Leave nothing of the last call in the caches, and the device idle."""
        _ballast()[::64] += 1

    def wait(self, results: Any) -> None:  # noqa: B027 - most calls return when they are done
        """Until the device has finished."""

    def streams(self, kernel: Kernel) -> Streams | None:
        """None unless the kernel can be put on another stream of a GPU."""
        return None

    def stream(self) -> Any:
        """What the name `stream` stands for in a kernel's call."""
        return None

    def misregistered(self, call: Callable[[], object]) -> list[tuple[str, str, str]]:
        """Of the framework's custom ops that a call uses: a name, a part of its registration, and what is wrong."""
        return []

    def tf32_switch(self) -> str:
        """What lets float32 products use TF32 here, where the framework would not by default."""
        return ""

    def refuses_dtype(self, error: Exception) -> bool:
        """Whether this is the framework's way to say that a kernel lacks the dtype."""
        return False

    def fault(self) -> str | None:
        """After an error: what has left the device unusable for this process, if anything has."""
        return None


@cache
def _ballast() -> Array:
    return np.zeros(CACHE_BYTES, np.uint8)
