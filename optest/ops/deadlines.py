"""Stopping a reference, or any other expression of a spec, that does not end."""

import ctypes
import math
import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from types import FrameType

from optest.errors import OptestError
from optest.stacks import stacks

LEAST_SECONDS = 10.0  # a float64 reference may rightly be slower than a kernel with a short timeout
_TICK_SECONDS = 0.25
_GRACE_SECONDS = 0.5  # for a call to notice its deadline by itself
_BEYOND_THE_EXAMPLE = 100  # times its seconds. Tracing alone takes about 20 times as long as a plain call
_LEAST_SPARE = 1 / 64  # of the limit
_WAKE = signal.SIGRTMIN
_EVALUATOR = "Expression.partial.<locals>.value"


class Overdue(BaseException):
    """Not an Exception, which the code that hangs might catch, and which a probe of the reference passes over."""


_limits: list[float] = []
_deadlines: dict[int, float] = {}  # by thread


@dataclass
class Patience:
    """How long to wait for a reference that has answered one example. It may hang on any other call."""

    usual: float  # the seconds that the example took
    missed: int = 0

    @property
    def seconds(self) -> float:
        """Less after each miss, as a reference that hangs on one shape is likely to hang on many."""
        spare = max(limit() * max(2.0 ** -(2 + self.missed), _LEAST_SPARE), _GRACE_SECONDS)
        return min(limit(), _BEYOND_THE_EXAMPLE * self.usual + spare)


def limit() -> float:
    return _limits[-1] if _limits else math.inf


@contextmanager
def deadline(seconds: float) -> Iterator[None]:
    """For code that is no expression of a spec. It holds only within a `time_limit`."""
    _deadlines[thread := threading.get_ident()] = time.monotonic() + seconds
    try:
        yield
    finally:
        _deadlines.pop(thread, None)


def require_time_left() -> None:
    """Stop at a safe point. The watching thread would stop this one anywhere, even halfway through a clean-up."""
    if time.monotonic() > _deadlines.get(threading.get_ident(), math.inf):
        raise Overdue


@contextmanager
def time_limit(timeout: float) -> Iterator[None]:
    """Within this, each evaluation in this thread has so many seconds. Another thread watches, at no cost to it."""
    _limits.append(max(timeout, LEAST_SECONDS))
    is_main = threading.current_thread() is threading.main_thread()
    handler = signal.signal(_WAKE, lambda *_: None) if is_main else None
    done = watch()
    try:
        yield
    except Overdue as error:
        cause = str(error) or "an expression of the spec gave no result in time"
        raise OptestError(f"{cause}\n  the limit is {_limits[-1]:g} s, and a longer timeout raises it") from None
    finally:
        done.set()
        _limits.pop()
        if is_main:
            signal.signal(_WAKE, handler)


def watch() -> threading.Event:
    """Hold this thread to the limit in force, until the event is set. A fork has to call this again."""
    done = threading.Event()
    if _limits:
        arguments = threading.current_thread(), _limits[-1], done
        threading.Thread(target=_keep_watching, args=arguments, name="optest-deadline", daemon=True).start()
    return done


def _keep_watching(thread: threading.Thread, seconds: float, done: threading.Event) -> None:
    assert thread.ident
    running, since = None, 0.0
    while not done.wait(_TICK_SECONDS):
        if (due := _deadlines.get(thread.ident)) is not None:
            running = None  # an expression that waits for this call is not to blame
            if time.monotonic() > due + _GRACE_SECONDS:
                _interrupt(thread)
        elif (frame := _evaluation(thread.ident)) is not running:
            running, since = frame, time.monotonic()
        elif running and time.monotonic() - since > seconds:
            _interrupt(thread)


def _interrupt(thread: threading.Thread) -> None:
    assert thread.ident
    ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread.ident), ctypes.py_object(Overdue))
    if thread is threading.main_thread():
        signal.pthread_kill(thread.ident, _WAKE)  # out of a sleep, or a wait for a lock


def _evaluation(thread: int) -> FrameType | None:
    return next((frame for frame in stacks().get(thread, ()) if frame.f_code.co_qualname == _EVALUATOR), None)
