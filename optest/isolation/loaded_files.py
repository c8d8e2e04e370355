"""The files that the kernel's process has run code from."""

import sys

from optest.backends.base import Backend


def loaded_files(backend: Backend) -> set[str]:
    return {file for module in list(sys.modules.values()) if isinstance(file := vars(module).get("__file__"), str)}
