"""A callable that stands in for a spec's kernel."""

import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Any

from optest.errors import OptestError, described
from optest.specs.imports import follow, import_leading

Parameter = tuple[str, str, bool]  # its name, its kind as `inspect` names it, and whether it has a default


def resolved(function: Callable[..., Any] | str) -> Callable[..., Any]:
    if not isinstance(function, str):
        return function
    path = tuple(function.replace(":", ".").split("."))
    try:
        found = follow(import_leading(path[0], Path.cwd()), path)
    except (Exception, SystemExit) as error:
        raise OptestError(f"cannot load the kernel {function}: {described(error)}") from error
    if not callable(found):
        raise OptestError(f"the kernel {function} is a {type(found).__name__}, which cannot be called")
    return found


def parameters(function: Callable[..., Any] | str) -> list[Parameter] | None:
    """None if the signature cannot be read."""
    found = resolved(function)
    try:
        signature = inspect.signature(found)
    except (TypeError, ValueError):
        return None
    return [(name, each.kind.name, each.default is not each.empty) for name, each in signature.parameters.items()]
