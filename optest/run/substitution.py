"""Putting the user's callable or expression in the place of a spec's kernel."""

import ast
import re
from collections.abc import Callable, Sequence
from itertools import takewhile
from pathlib import Path
from typing import Any

from optest.backends.isolation.session import Session
from optest.backends.substitutes import Parameter
from optest.errors import OptestError, Place, unknown
from optest.ops.expressions import Expression
from optest.ops.model import Kernel, Op
from optest.ops.scopes import forward_names

_FLAG = Place("--kernel")


def substitute(op: Op, backend: str, given: Callable[..., Any] | str, session: Session) -> Kernel:
    if not isinstance(given, str):
        name = getattr(given, "__name__", type(given).__name__)
    elif _names_a_function(given := given.strip(), op):
        name = given = _as_module(given)
    elif given.isidentifier() or not given:
        names = [kernel.name for kernel in op.kernels]
        raise _FLAG.error(f"{unknown('kernel', given, names)} (your own is MODULE:FUNCTION, or an expression)")
    else:
        forward = Expression(given, _FLAG, Path.cwd()).require_names(forward_names(op))
        if isinstance(forward.tree.body, ast.Lambda):
            raise _FLAG.error(f"give the lambda's body alone, as an expression over {', '.join(op.inputs)}")
        return Kernel("expression", backend, forward, substitute=True)
    parameters = session.parameters(given)
    arguments = _arguments(op, name, parameters, typed=isinstance(given, str))
    positional = takewhile(lambda each: each.kind.startswith("POSITIONAL"), parameters or ())
    takes_none = tuple(name for name, each in zip(op.inputs, positional, strict=False) if each.takes_none)
    forward = Expression(f"kernel({', '.join(arguments)})", _FLAG, Path.cwd())
    return Kernel(name, backend, forward, function=given, takes_none=takes_none, substitute=True)


def as_call(given: str, op: Op) -> str:
    """An expression that names whatever this kernel does."""
    given = given.strip()
    return _as_module(given).replace(":", ".") if _names_a_function(given, op) else given


def _names_a_function(text: str, op: Op) -> bool:
    """Unlike `x.T`, which is an expression."""
    return bool(re.fullmatch(r"[\w./~-]+:[\w.]+|[\w/]+(\.\w+)+", text)) and text.split(".")[0] not in op.inputs


def _as_module(text: str) -> str:
    """`kernels/fast.py:relu` as `kernels.fast:relu`."""
    if text.endswith(".py"):
        raise _FLAG.error(f"name the function too: {text}:FUNCTION")
    if text.startswith(("/", "../", "~")):
        raise _FLAG.error(f"{text} is not a module: run from its folder, or put that on PYTHONPATH")
    return text.replace(".py:", ":").removeprefix("./").replace("/", ".")


def _arguments(op: Op, name: str, parameters: Sequence[Parameter] | None, typed: bool) -> list[str]:
    """The inputs in order, then by keyword the attrs that the signature names and whatever else it requires."""

    def refusal(cause: str) -> OptestError:
        operands = ", ".join((*op.inputs, *op.attrs))
        if not typed:
            return OptestError(f"{name}: {cause}. Wrap it, as in `lambda {operands}: kernel({operands})`")
        call = f"{name.replace(':', '.')}({operands})"
        return OptestError(f"{name}: {cause}. Give the call as an expression, such as --kernel '{call}'")

    if parameters is None:
        if op.attrs or any(each.optional for each in op.inputs.values()):
            raise refusal("its signature cannot be read")
        return list(op.inputs)
    variadic = any(each.kind == "VAR_POSITIONAL" for each in parameters)
    named = [each for each in parameters if not each.kind.startswith("VAR_")]
    if variadic and op.attrs and not any(each.name in op.attrs for each in named):
        raise refusal("its signature does not say which attrs it takes")
    positional = (each for each in named if each.kind != "KEYWORD_ONLY")
    taken = list(takewhile(lambda each: each.name not in (*op.attrs, *op.outputs), positional))[: len(op.inputs)]
    arguments = list(op.inputs)[: None if variadic else len(taken)]
    shadowed = (
        variadic and len(taken) < len(op.inputs) and len(taken) < sum(each.kind != "KEYWORD_ONLY" for each in named)
    )
    if shadowed or not all(each.optional for name, each in op.inputs.items() if name not in arguments):
        raise refusal(f"it must take the inputs first, in this order: {', '.join(op.inputs)}")
    for position, (parameter, kind, optional, _) in enumerate(named[len(taken) :], len(taken)):
        required = parameter in (*op.outputs, *op.dims, "dtype", "device", "stream") and not optional
        # With no tensor to take them from, a kernel has to be told these.
        wanted = parameter in op.attrs or required or (parameter in ("dtype", "device") and not op.inputs)
        if wanted and (kind != "POSITIONAL_ONLY" or position == len(arguments)):
            arguments.append(parameter if kind == "POSITIONAL_ONLY" else f"{parameter}={parameter}")
        elif wanted or not optional:
            raise refusal(f"{op.name} has nothing to give for its parameter {parameter!r}")
    return arguments
