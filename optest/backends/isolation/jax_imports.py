"""Importing a JAX kernel in the mode that its user would, since a module's constants keep their precision."""

import importlib

from optest.backends.jax.modes import NARROWED
from optest.ops.imports import LIBRARY
from optest.ops.model import Kernel


def imports_in_64_bits(kernel: Kernel, dtype: str) -> bool:
    """The library's bindings compute nothing as they are imported, so they need no second process."""
    return kernel.backend == "jax" and dtype in NARROWED and (kernel.substitute or kernel.forward.root != LIBRARY)


def enable_64_bits() -> None:
    """In the kernel's process."""
    importlib.import_module("jax").config.update("jax_enable_x64", True)
