"""Bounds on what the reference may spend on one line. Small inputs can ask for an enormous result."""

import resource
import signal
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from optest.errors import OptestError
from optest.run.replay.model import Skip

SECONDS = 60
MEMORY_BYTES = 4 * 2**30
_USAGE = Path("/proc/self/statm")


class _Late(BaseException):
    """Not an Exception, which would be taken for the reference's own."""


def _interrupt(*_: object) -> None:
    raise _Late


@contextmanager
def allowance(timeout: float = 0) -> Iterator[None]:
    """A longer `timeout` for the kernel is the reference's too."""
    seconds = max(timeout, SECONDS)
    before = resource.getrlimit(resource.RLIMIT_AS)
    if _USAGE.exists() and before[0] == resource.RLIM_INFINITY:
        used = int(_USAGE.read_text().split()[0]) * resource.getpagesize()
        resource.setrlimit(resource.RLIMIT_AS, (used + MEMORY_BYTES, before[1]))
    handler = signal.signal(signal.SIGALRM, _interrupt)
    try:
        try:
            signal.setitimer(signal.ITIMER_REAL, min(seconds, 2**20))
            yield
        finally:
            signal.setitimer(signal.ITIMER_REAL, 0)
            signal.signal(signal.SIGALRM, handler)
            resource.setrlimit(resource.RLIMIT_AS, before)
    except _Late:
        raise Skip(f"too large: the reference took over {seconds:g} s") from None
    except (MemoryError, OptestError) as error:
        if is_exhaustion(error):
            raise Skip(f"too large: the reference needs over {MEMORY_BYTES // 2**30} GiB") from None
        raise


def is_exhaustion(error: BaseException) -> bool:
    cause = error.__cause__ or error
    return isinstance(cause, MemoryError) or any(text in str(cause) for text in ("is too big", "Maximum allowed"))
