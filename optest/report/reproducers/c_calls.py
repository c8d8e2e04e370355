"""A C kernel's expression as ctypes calls, with each argument worked out and typed as its function declares it."""

import ctypes
from collections.abc import Mapping
from functools import partial
from typing import Any

from optest.backends.c.arguments import CASTS, c_argument
from optest.backends.c.backend import BUILTINS
from optest.backends.c.builds import build
from optest.backends.c.prototypes import read_prototypes
from optest.backends.c.tensors import Pointer
from optest.backends.calls import Request
from optest.cases.jobs import Job
from optest.ops.expressions import GIVEN, Expression
from optest.ops.leaves import nested
from optest.ops.specs.c_kernels import LANGUAGES, is_library

_PYTHON = (*GIVEN, *BUILTINS)


def library_source(job: Job) -> str:
    """The script builds the sources each time, so that it sees a fix."""
    kernel = job.kernel
    if is_library(kernel.sources[0]):
        return f"library = ctypes.CDLL({str(kernel.sources[0])!r})"
    root = kernel.forward.root
    compiler = "cc" if all(LANGUAGES[each.suffix] == "c" for each in kernel.sources) else "c++"
    words = [compiler, "-O2", "-Wl,-Bsymbolic"]
    for source in kernel.sources:
        name = str(source.relative_to(root) if source.is_relative_to(root) else source)
        words += ["-xc", name, "-xnone"] if (compiler, source.suffix) == ("c++", ".c") else [name]
    return f"library = build({', '.join(map(repr, [*words, *kernel.flags]))}, cwd={str(root)!r})"


def call_sources(job: Job, expression: Expression, request: Request, variables: Mapping[str, str]) -> list[str]:
    """`variables` holds the script's name for each buffer."""
    kernel = job.kernel
    library = kernel.sources[0]
    prototypes = read_prototypes(
        library if is_library(library) else build(kernel.sources, kernel.flags, expression.root, None)
    )
    pointers = {
        name: Pointer(name, buffer, (at + 1) << 40) for at, (name, buffer) in enumerate(request.buffers().items())
    }
    names = {each.address: variables[name] for name, each in pointers.items()}
    calls = []

    def spelled(argument: Any) -> str:
        if isinstance(argument, ctypes.Array):
            members = (
                names.get(each) and f"pointer({names[each]})" if argument._type_ is ctypes.c_void_p else repr(each)
                for each in argument
            )
            return f"(ctypes.{argument._type_.__name__} * {len(argument)})({', '.join(map(str, members))})"
        if isinstance(argument, ctypes.c_void_p):
            return f"pointer({names[argument.value]})" if argument.value else "None"
        return f"ctypes.{type(argument).__name__}({argument.value!r})"

    def note(function: str, *values: Any) -> None:
        prototype = prototypes.get(function)
        types = [declared for _, declared in prototype.parameters] if prototype else [None] * len(values)
        call = f"library.{function}({', '.join(map(spelled, map(c_argument, values, types)))})"
        checked = f'status = {call}\nassert status == 0, f"{function} returned {{status}}"'
        calls.append(checked if prototype and prototype.returns_status else call)

    omitted = {name: None for leaf, each in request.inputs.items() if each is None for name in (leaf, f"grad_{leaf}")}
    scope = {
        "dtype": request.dtype,
        "device": job.device,
        "stream": None,
        **request.scalars,
        **omitted,
        **nested(pointers),
    }
    scope |= request.python_numbers()
    scope |= {name: scope[target] for name, target in request.in_place.items()}
    functions = (name for name in expression.called - scope.keys() if name in prototypes or name not in _PYTHON)
    expression.run(scope | {name: CASTS.get(name) or partial(note, name) for name in functions})
    return calls
