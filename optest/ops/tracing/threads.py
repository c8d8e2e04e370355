"""Keeping a small call of the reference on one thread.

OpenMP's threads spin while they wait for each other. Beside the kernel's process, or on a busy machine, that makes an
operator on a few thousand elements take milliseconds.
"""

import ctypes
from collections.abc import Iterator
from contextlib import contextmanager

import torch

_WORTH_THREADS = 2**19  # elements in the inputs
# Not `torch.set_num_threads`, which also sets the number for the caller's other threads.
_set_threads = getattr(ctypes.CDLL(torch._C.__file__), "omp_set_num_threads", lambda count: None)


@contextmanager
def threads_for(elements: int) -> Iterator[None]:
    before = torch.get_num_threads()
    _set_threads(before if elements >= _WORTH_THREADS else 1)
    try:
        yield
    finally:
        _set_threads(before)
