"""The text of the spec that `--write-spec` writes."""

import json
import os
import re
from collections.abc import Iterator, Sequence

from optest.errors import OptestError, shortened
from optest.files import read_text
from optest.ops.imports import LIBRARY
from optest.ops.model import Kernel, Op
from optest.report.findings import counted
from optest.run.accepting.limits import Accepted
from optest.seals import sealed

_HEADER = (
    "# Written by `optest run --write-spec`. It accepts the limits and the accuracy that were seen, and no fault.\n"
)
_REASONS = {
    "scratch": "it overwrote these, or returned their memory",
    "wider": "it returned these in a wider dtype; their values are still judged",
    "accuracy": "it rounds its intermediates: outside `strict`, and inside `native`",
    "derivatives": "it lacks this derivative",
    "dtypes": "it refused the other dtypes",
    "where": "it raised an error outside this",
}
_LEFT_OUT = ("kernels", "aliases")


def spec_text(op: Op, kernels: Sequence[Accepted]) -> str:
    body = f"extends: {_scalar(op.name)}\n" if op.root == LIBRARY else _without_kernels(op)
    lines = (line for each in kernels for line in _kernel(op, each))
    return sealed(_HEADER + body + "kernels:\n" + "".join(f"  {line}\n" for line in lines), "# {}")


def _without_kernels(op: Op) -> str:
    """A spec can extend only a built-in one, so any other is copied."""
    lines, starts = read_text(op.path).split("\n"), sorted((line, key) for key, line in op.lines.items())
    if not all(re.match(rf"['\"]?{re.escape(key)}\b", lines[line - 1], re.I) for line, key in starts):
        raise OptestError(f"--write-spec copies {shortened(op.path)}, so each of its keys has to start a line")
    ends = [*(line for line, _ in starts[1:]), len(lines) + 1]
    kept = (lines[line - 1 : end - 1] for (line, key), end in zip(starts, ends, strict=True) if key not in _LEFT_OUT)
    return "".join(
        f"{line}\n" for block in kept for line in block if line.strip() and "optest replaces this" not in line
    )


def _kernel(op: Op, accepted: Accepted) -> Iterator[str]:
    kernel, counts = accepted.kernel, accepted.counts
    name = kernel.backend if kernel.substitute else kernel.name
    yield f"{_scalar(name)}:"
    for key, (field, value) in _settings(op, kernel, name).items():
        if value:
            yield from [f"  # In {counted(counts[field], 'case')}, {_REASONS.get(field)}."] * bool(counts[field])
            yield f"  {key}: {_scalar(value) if isinstance(value, str) else '[' + ', '.join(map(_scalar, value)) + ']'}"
    if accepted.unaccepted:
        yield f"  # {counted(accepted.unaccepted, 'refused case')} will still fail: no simple `where` fits."


def _settings(op: Op, kernel: Kernel, name: str) -> dict[str, tuple[str, str | Sequence[str] | None]]:
    """By the spec's key: the kernel's field, and what to write."""
    forward = kernel.forward.text
    if isinstance(kernel.function, str):
        forward = kernel.function.replace(":", ".") + forward.removeprefix("kernel")
    optional = {at for at, each in op.inputs.items() if each.optional and at in kernel.names}
    omits = ["omitted_inputs"] * bool(optional and optional <= {*kernel.takes_none})
    backward = kernel.backward.text if kernel.backward else None
    return {
        "backend": ("", kernel.backend * (name != kernel.backend)),
        "source": ("", [os.path.relpath(each, op.root) for each in kernel.sources]),
        "flags": ("", kernel.flags),
        "device": ("", kernel.device),
        "forward": ("", forward),
        "backward": ("derivatives", "none") if not kernel.derivatives else ("", backward),
        "double_backward": ("derivatives", "none" * (kernel.derivatives == 1 and not backward)),
        "accepts": ("", [*dict.fromkeys((*kernel.accepts, *omits))]),
        "compute": ("", kernel.compute),
        "where": ("where", kernel.where.text if kernel.where else None),
        **{key: (key, getattr(kernel, key)) for key in ("dtypes", "accuracy", "scratch", "wider")},
    }


def _scalar(text: str) -> str:
    """JSON's strings are YAML's too."""
    return text if re.fullmatch(r"[A-Za-z_]\w*", text, re.ASCII) else json.dumps(text, ensure_ascii=False)
