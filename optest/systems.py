"""The operating system that optest needs. This is imported before anything that only Linux has."""

import sys

from optest.errors import OptestError


def is_linux() -> bool:
    return sys.platform == "linux"


def require_linux() -> None:
    if not is_linux():
        place = "WSL 2 or a container" if sys.platform in ("win32", "cygwin") else "a container"
        raise OptestError(f"Linux is needed, and this system is {sys.platform}; run optest in {place}")
