"""Hold tensor kernels to a float64 reference, in every dtype they claim."""

from typing import TYPE_CHECKING, Any

from optest.errors import OptestError
from optest.systems import is_linux, require_linux

if TYPE_CHECKING:
    from optest.cli.api import check

__all__ = ["OptestError", "check"]


def __getattr__(name: str) -> Any:
    # pytest imports this package in every project where it is installed, so NumPy must wait until needed.
    if name == "check" and not is_linux():  # the call says so, as an import at the top of a test file must not fail
        return lambda *arguments, **keywords: require_linux()
    if name == "check":
        from optest.cli.api import check

        return check
    raise AttributeError(f"module 'optest' has no attribute {name!r}")
