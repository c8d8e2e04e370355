"""A kernel's process that is a fork of the caller's, and so has all of its state."""

import _thread
import ctypes
import os
import signal
import sys
import threading
import warnings
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from optest.backends.cuda_driver import has_started
from optest.backends.isolation import server
from optest.backends.isolation.session import IsolatedSession

_M_PERTURB = -6  # mallopt's name for MALLOC_PERTURB_
_OMP_PAUSE_HARD = 2
_BYSTANDERS = ("optest-", "pytest_timeout")  # threads that no kernel waits for


def can_fork() -> bool:
    """A fork has none of its parent's other threads, and cannot use a runtime that has started some."""
    others = [each for each in threading.enumerate() if each is not threading.main_thread()]
    jax = sys.modules.get("jax._src.xla_bridge")
    return (
        all(each.name.startswith(_BYSTANDERS) for each in others)
        and not has_started()
        and not (jax and jax.backends_are_initialized())
        and not _has_native_threads()
    )


def _has_native_threads() -> bool:
    """Other than the pools of OpenMP and BLAS, which are ended here and start again when they are needed."""
    for library in _gnu_openmp():
        if hasattr(library, "omp_pause_resource_all"):
            library.omp_pause_resource_all(_OMP_PAUSE_HARD)
    if not (child := _fork()):  # on which BLAS ends its own
        os._exit(0)
    os.waitpid(child, 0)
    return len(os.listdir("/proc/self/task")) > 1 + _thread._count()


def _fork() -> int:
    with warnings.catch_warnings(action="ignore"):  # Python warns of the bystanders
        return os.fork()


def _gnu_openmp() -> list[ctypes.CDLL]:
    mapped = {line.split(maxsplit=5)[-1] for line in Path("/proc/self/maps").read_text(errors="replace").splitlines()}
    return [ctypes.CDLL(path) for path in mapped if "/libgomp" in path and os.path.exists(path)]


class ForkedSession(IsolatedSession):
    """To be made straight after `can_fork`."""

    def _start(self, descriptors: Sequence[int]) -> tuple[int, Callable[[], object]]:
        if not (child := _fork()):
            try:
                self._leave_the_caller()
                server.main(self.backend, self.device, descriptors)
            finally:
                os._exit(1)
        return child, partial(os.waitpid, child, 0)

    def _leave_the_caller(self) -> None:
        os.setsid()
        os.close(self._lifeline)
        self._control.close()
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        for descriptor in (1, 2):
            os.dup2(self._printed.writer, descriptor)
        # The caller's streams are kept, as closing them would write what they still hold a second time.
        self._streams = sys.stdout, sys.stderr
        sys.stdout = sys.stderr = open(2, "w", buffering=1, errors="backslashreplace", closefd=False)  # noqa: SIM115
        signal.set_wakeup_fd(-1)
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)
        ctypes.CDLL(None).mallopt(_M_PERTURB, 1)
