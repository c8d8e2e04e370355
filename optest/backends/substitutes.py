"""A callable that stands in for a spec's kernel."""

import inspect
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from optest.errors import OptestError, described
from optest.ops.imports import follow, import_leading


class Parameter(NamedTuple):
    name: str
    kind: str  # as `inspect` names it
    has_default: bool
    takes_none: bool  # by its default or its annotation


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
    inner = inspect.unwrap(found)
    if schema := _schema(inner):
        return [
            Parameter(
                each.name,
                "KEYWORD_ONLY" if each.kwarg_only else "POSITIONAL_OR_KEYWORD",
                each.has_default_value(),
                _is_optional(each.type),
            )
            for each in schema.arguments
        ]
    # A torch or Paddle module passes its arguments on to `forward`.
    passes_on = any(each.__name__ in ("Module", "Layer") for each in type(inner).__mro__)
    try:
        signature = inspect.signature(inner.forward if passes_on else found)
    except (TypeError, ValueError):
        return None
    return [
        Parameter(
            name, each.kind.name, each.default is not each.empty, each.default is None or _is_optional(each.annotation)
        )
        for name, each in signature.parameters.items()
    ]


def _is_optional(annotation: object) -> bool:
    """By its text, which is all that a postponed annotation has."""
    return bool(re.search(r"^(typing\.)?Optional\[|^None \||\| None$|, NoneType]$", str(annotation)))


def _schema(function: Any) -> Any:
    """Of one of `torch.ops`, a `custom_op` or a scripted function. Of several overloads, the default one's."""
    if not type(function).__module__.startswith("torch"):
        return None
    operator = getattr(function, "_opoverload", None) or getattr(function, "default", function)
    found = (getattr(operator, name, None) for name in ("_schema", "schema"))
    return next((each for each in found if hasattr(each, "arguments")), None)
