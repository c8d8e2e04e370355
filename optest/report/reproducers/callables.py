"""The source that gives a script a kernel which was a Python object."""

import ast
import base64
import sys
import textwrap
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import cloudpickle

from optest.cases.jobs import Job
from optest.errors import described
from optest.ops.expressions import free_names
from optest.report.reproducers.borrowing import Borrowed
from optest.report.reproducers.calling import block
from optest.report.reproducers.dialects import Unscriptable

_MOST_BYTES = 2**20


def kernel_source(job: Job, borrowed: Borrowed) -> str:
    """It binds `kernel`. What can be imported is, so that the script sees a fix."""
    held: Any = job.kernel.function
    given = held.__wrapped__
    if not job.op.example:
        return f"kernel = {_value(given, job, borrowed)}"
    parameters = ", ".join((*job.op.inputs, *job.op.attrs))
    body = block(f"def kernel({parameters}):", _body(given, job, borrowed))
    return f"FUNCTION = {_value(given.function, job, borrowed)}\n\n\n{body}"


def _body(kernel: Any, job: Job, borrowed: Borrowed) -> Iterator[str]:
    """`kernel` is an example's."""
    state = f"{{{', '.join(f'{at!r}: {name}' for at, name in kernel.state.items())}}}"
    if kernel.sources:
        values = (
            f"{at!r}: " + (f"{_value(each, job, borrowed)}({state})" if callable(each) else kernel.state[each])
            for at, each in kernel.sources.items()
        )
        yield f"STATE = load_state(FUNCTION, {{{', '.join(values)}}})"
    call = f"FUNCTION(*{kernel.template.args!r}, **{kernel.template.kwargs!r})"
    try:
        if free_names(ast.parse(call)) - {"FUNCTION", "torch", *job.op.inputs, *job.op.attrs}:
            raise SyntaxError
    except SyntaxError:
        raise Unscriptable("an argument of the example cannot be written as Python") from None
    owners = {kernel.state[each]: f"STATE[{at!r}]" for at, each in kernel.sources.items() if isinstance(each, str)}
    written = ", ".join(owners.get(each, each) for each in kernel.written.values())
    aliases = f" or [{', '.join(kernel.aliases.values())}]" * bool(kernel.aliases)
    yield f"RESULTS = (tensors_of({call}, {list(kernel.keys)!r}){aliases}) + [{written}]"
    yield "return RESULTS[0] if len(RESULTS) == 1 else RESULTS"


def _value(value: Any, job: Job, borrowed: Borrowed) -> str:
    borrowed.folders |= {job.op.root, job.op.path.parent} if job.op.example else {Path.cwd()}
    module, name = getattr(value, "__module__", None) or "", getattr(value, "__qualname__", "")
    if module in sys.modules and module != "__main__":
        path = (*module.split("."), *name.split("."))
        found: Any = sys.modules[module]
        for part in name.split("."):
            found = getattr(found, part, None)
        borrowed.import_path(path if found is value else (*module.split("."), ""), Path.cwd())
        if found is value:
            return ".".join(path)
    try:
        packed = zlib.compress(cloudpickle.dumps(value))
    except Exception as error:
        raise Unscriptable(f"the kernel cannot be imported, nor pickled ({described(error)[:200]})") from None
    if len(packed) > _MOST_BYTES:
        raise Unscriptable("the kernel cannot be imported, and is too large to write into a script")
    text = "\n".join(textwrap.wrap(base64.b64encode(packed).decode(), 100))
    return f'unpickled("""\n{text}\n""")'
