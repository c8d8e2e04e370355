"""Putting the user's callable or expression in the place of a spec's kernel."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from optest.backends.substitutes import Parameter
from optest.errors import OptestError, Place, unknown
from optest.isolation.session import Session
from optest.specs.expressions import Expression
from optest.specs.kernels import forward_names
from optest.specs.model import Kernel, Spec

_FLAG = Place("--kernel")


def substitute(spec: Spec, backend: str, given: Callable[..., Any] | str, session: Session) -> Kernel:
    if not isinstance(given, str):
        name = getattr(given, "__name__", type(given).__name__)
    elif re.fullmatch(r"[\w./\\-]+:[\w.]+|\w+(\.\w+)+", given := given.strip()):
        name = given = re.sub(r"\.py:", ":", given).removeprefix("./").replace("/", ".")
    elif given.isidentifier():
        names = [kernel.name for kernel in spec.kernels]
        raise _FLAG.error(f"{unknown('kernel', given, names)} (your own is MODULE:FUNCTION, or an expression)")
    else:
        forward = Expression(given, _FLAG, Path.cwd()).require_names(forward_names(spec))
        return Kernel("expression", backend, forward, substitute=True)
    arguments = _arguments(spec, name, session.parameters(given))
    forward = Expression(f"kernel({', '.join(arguments)})", _FLAG, Path.cwd())
    return Kernel(name, backend, forward, function=given, substitute=True)


def _arguments(spec: Spec, name: str, parameters: Sequence[Parameter] | None) -> list[str]:
    """The inputs in order, then by keyword the attrs that the signature names and the outputs that it requires."""

    def refusal(cause: str) -> OptestError:
        call = f"{name.replace(':', '.')}({', '.join((*spec.inputs, *spec.attrs))})"
        return OptestError(f"{name}: {cause}. Give the call as an expression, such as --kernel '{call}'")

    if parameters is None:
        raise refusal("its signature cannot be read")
    variadic = any(kind == "VAR_POSITIONAL" for _, kind, _ in parameters)
    named = [each for each in parameters if not each[1].startswith("VAR_")]
    if variadic and spec.attrs and not any(each[0] in spec.attrs for each in named):
        raise refusal("its signature does not say which attrs it takes")
    taken = [each for each in named if each[1] != "KEYWORD_ONLY"][: len(spec.inputs)]
    if (len(taken) < len(spec.inputs) and not variadic) or any(
        each[0] in (*spec.attrs, *spec.outputs) for each in taken
    ):
        raise refusal(f"it must take the inputs first, in this order: {', '.join(spec.inputs)}")
    arguments = list(spec.inputs)
    for position, (parameter, kind, optional) in enumerate(named[len(taken) :], len(taken)):
        wanted = parameter in spec.attrs or (parameter in spec.outputs and not optional)
        if wanted and (kind != "POSITIONAL_ONLY" or position == len(arguments)):
            arguments.append(parameter if kind == "POSITIONAL_ONLY" else f"{parameter}={parameter}")
        elif wanted or not optional:
            raise refusal(f"{spec.op} has nothing to give for its parameter {parameter!r}")
    return arguments
