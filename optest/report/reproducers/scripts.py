"""A failure as a Python script that needs neither optest nor the spec."""

import ast
import builtins
import re
from collections.abc import Iterator
from pathlib import Path

from optest.ops.expressions import free_names
from optest.oracle.verdict import Finding
from optest.report.findings import describe
from optest.report.reproducers.assertions import checked_call
from optest.report.reproducers.borrowing import Borrowed
from optest.report.reproducers.c_calls import library_source
from optest.report.reproducers.callables import kernel_source
from optest.report.reproducers.calling import Call, block
from optest.report.reproducers.dialects import dialect_of
from optest.run.shrinking.attempts import Failure

_FUNCTIONS = '''
def expect(got, expected, tolerance=0):
    got = got.item()
    close = got == expected or abs(got - expected) <= tolerance or (got != got and expected != expected)
    assert close, f"got {got}, expected {expected}" + (f" to within {tolerance}" if tolerance else "")


def unpack(dtype, text):
    return np.frombuffer(zlib.decompress(base64.b64decode(text)), dtype).copy()


def results(returned, written):
    """A kernel need not return what it has written into a tensor that it was given."""
    returned = list(returned) if isinstance(returned, (tuple, list)) else [] if returned is None else [returned]
    if len(returned) == len(written):
        return returned
    return [returned.pop(0) if each is None else each for each in written]


def unpickled(text):
    """What a closure or `__main__` defines is copied here as it was, so a fix to it needs a new script."""
    return pickle.loads(zlib.decompress(base64.b64decode(text)))


def load_state(function, values):
    module = getattr(function, "func", function)
    module = getattr(module, "__self__", module)
    state = {**dict(module.named_parameters(remove_duplicate=False)), **dict(module.named_buffers())}
    for name, each in values.items():
        if getattr(state[name], "source", (None,))[0] is not each or state[name].source[1] != each._version:
            state[name].detach_().requires_grad_(False)
            module.load_state_dict({name: each.detach()}, strict=False)
            state[name].copy_(each).source = each, each._version
    return state


def tensors_of(returned, keys):
    returned = [returned[key] for key in keys] if keys and isinstance(returned, dict) else returned
    return [torch.as_tensor(each) for each in torch.utils._pytree.tree_leaves(returned) if each is not None]


def real_parts(array):
    return np.stack([array.real, array.imag], -1)


def widened(array):
    return array.astype({"f": "float64", "c": "complex128", "b": "bool"}.get(array.dtype.kind, "int64"))


def is_on(device, tensor):
    return ("cpu" in str(getattr(tensor, "place", None) or tensor.device).lower()) == (device == "cpu")


def length(tensor, axis=None):
    axes = range(len(tensor.shape)) if axis is None or not tensor.shape else np.atleast_1d(axis)
    return math.prod(tensor.shape[each] for each in axes)
'''
_MODULES = (
    "base64",
    "contextlib",
    "ctypes",
    "faulthandler",
    "math",
    "pickle",
    "random",
    "subprocess",
    "sys",
    "tempfile",
    "zlib",
)
# What a script needs if it uses the name.
_IMPORTS = {name: f"import {name}" for name in (*_MODULES, "jax", "paddle", "torch")} | {
    "np": "import numpy as np",
    "jnp": "import jax.numpy as jnp",
    "inf": "from math import inf",
    "nan": "from math import nan",
}
_LOCALS = ("main", "earlier_call", "forward", "backward", "program", "actual")
_CONSTANTS = {"true": "true = True", "false": "false = False"}


def script(failure: Failure, version: str, closely: bool) -> str:
    """`closely` imitates more of what optest does around a call, at a cost in lines."""
    job, request = failure.expectation.job, failure.request
    dialect = dialect_of(job.kernel, job.device, request)
    functions = _CONSTANTS | _by_name(_FUNCTIONS) | _by_name(dialect.functions)
    own = {*job.op.inputs, *job.op.outputs, *request.scalars}
    borrowed = Borrowed({*own, *_LOCALS, *functions, *_IMPORTS, *dir(builtins)})
    call = Call(failure, dialect, borrowed, closely)
    main = block("def main():", [*call.tensors(), "", *checked_call(call)])
    setup = library_source(job) if job.kernel.sources else dialect.setup
    if callable(job.kernel.function):
        setup = f"{setup}\n\n\n{kernel_source(job, borrowed)}".strip()
    needed = _needed(main, setup)
    parts = [*borrowed.definitions, *(source for name, source in functions.items() if name in needed), setup, main]
    needed = _needed(*parts)
    imports = borrowed.imports | {line for name, line in _IMPORTS.items() if name in needed}
    head = "\n\n".join(["\n".join(_comments(failure, version)), *_import_blocks(imports, borrowed.folders)])
    return "\n\n\n".join([head, *filter(None, parts), "main()"]) + "\n"


def synopsis(finding: Finding) -> list[str]:
    """What is wrong and where, without the advice about specs."""
    return describe(finding).splitlines()[: 2 if finding.elements or "line" in finding.facts else 1]


def _by_name(source: str) -> dict[str, str]:
    return {text.split()[1].partition("(")[0]: text.strip() for text in source.split("\n\n\n") if text}


def _needed(*sources: str) -> set[str]:
    return {name for source in sources for name in free_names(ast.parse(source))}


def _import_blocks(imports: set[str], folders: set[Path]) -> Iterator[str]:
    if folders:
        # Last on the path, and the current folder first among them, so that the script can move with a checkout.
        places = [*["."] * (Path.cwd() in folders), *sorted(map(str, folders))]
        yield f"import sys\n\nsys.path += {places!r}"
    yield "\n".join(sorted(imports, key=lambda line: ("__future__" not in line, line.startswith("from"), line)))


def _comments(failure: Failure, version: str) -> Iterator[str]:
    job = failure.expectation.job
    framework = "" if job.kernel.sources else f" with {job.kernel.backend} {version}"
    lines = ["Exits with an error while this fault is there, and with 0 once it is fixed.", ""]
    lines += [f"{job.op.name} in {job.dtype},{framework} on {job.device}:", *synopsis(failure.finding)]
    return (f"# {re.sub(r'[^ -~]', '?', line)[:300]}".rstrip() for line in lines)
