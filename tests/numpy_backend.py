"""A backend of NumPy arrays, which starts far sooner than a framework. `numpy_suite` installs it beside a suite."""

from contextlib import contextmanager

import numpy as np

from optest.backends.base import Backend
from optest.backends.calls import Tensor


class NumpyBackend(Backend):
    def __init__(self, device):
        self.device = "cpu"
        self._memory = {}

    def environment(self):
        return {"version": "1.5.2"}

    def dtype(self, name):
        return np.dtype(name)

    def place(self, name, buffer):
        self._memory[name] = buffer.memory.copy()
        return buffer.view(self._memory[name])

    def read(self, value):
        if not isinstance(value, np.ndarray | np.generic):
            raise TypeError
        return Tensor(value.dtype.name, np.array(value), "cpu")

    def memory(self):
        return self._memory

    @contextmanager
    def call(self, request):
        self._memory = {}
        with np.errstate(all="ignore"):
            yield

    def refuses_dtype(self, error):
        return isinstance(error, NotImplementedError)
