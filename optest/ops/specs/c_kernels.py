"""Reading the keys that only a `c` kernel has."""

import re
import shlex
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from optest.errors import shortened
from optest.ops.model import Kernel, Op
from optest.ops.specs.document import Node
from optest.ops.specs.keys import TEXT, declare, one_or_more

C_KEYS = {
    "source": declare("For the c backend: .c, .cpp or .cu files, or one .so library.", one_or_more(TEXT)),
    "flags": declare("For the c backend: the compiler's flags.", one_or_more(TEXT)),
}
LANGUAGES = {".c": "c", ".cc": "c++", ".cpp": "c++", ".cxx": "c++", ".cu": "cuda"}


def is_library(path: Path) -> bool:
    return bool(re.search(r"\.so(\.\d+)*$", path.name))


def with_sources(kernel: Kernel, node: Node, keys: Mapping[str, Node], root: Path, op: Op) -> Kernel:
    if "source" not in keys or not keys["source"].items():
        raise node.key_error(f"the kernel {kernel.name!r} needs a `source`: a .c, .cpp or .cu file, or a .so library")
    sources = tuple(dict.fromkeys(_source(item, root) for item in keys["source"].items()))
    if any(map(is_library, sources)):
        if len(sources) > 1:
            raise keys["source"].error("a library must be the only source; to link against one, name it in `flags`")
        if "flags" in keys:
            raise keys["flags"].error("a library is already built, so it takes no `flags`")
    has_cuda = any(path.suffix == ".cu" for path in sources)
    if has_cuda and kernel.device == "cpu":
        raise keys["device"].error("a .cu source runs on cuda")
    _require_destinations(kernel, op)
    return replace(
        kernel,
        sources=sources,
        flags=_flags(keys["flags"]) if "flags" in keys else (),
        device=kernel.device or ("cuda" if has_cuda else "cpu"),
    )


def _source(node: Node, root: Path) -> Path:
    path = root / node.text()
    if path.suffix not in LANGUAGES and not is_library(path):
        raise node.error(f"{node.text()!r} is not a source: its name must end in {', '.join(LANGUAGES)} or .so")
    # A library may be the product of a build that has not run yet, which need not stop the suite from loading.
    if not is_library(path) and not _is_file(path):
        raise node.error(f"there is no file {shortened(path)} (`source` starts from the folder that holds specs/)")
    return path


def _is_file(path: Path) -> bool:
    try:
        return path.is_file()
    except OSError:
        return False


def _flags(node: Node) -> tuple[str, ...]:
    try:
        flags = tuple(item.text() for item in node.items()) if node.is_list else tuple(shlex.split(node.text()))
    except ValueError as error:
        raise node.error(f"cannot split the flags: {str(error).lower()}") from None
    if not all(flag.isprintable() for flag in flags):
        raise node.error("a flag holds a control character")
    return flags


def _require_destinations(kernel: Kernel, op: Op) -> None:
    """A C function returns no tensor, so it must be handed each one to fill."""
    for name, output in op.outputs.items():
        if name not in kernel.forward.names and not output.in_place:
            raise kernel.forward.place.error(f"pass `{name}` to the function, as the pointer that it writes to")
    for name in op.grad:
        if kernel.backward and f"grad_{name}" not in kernel.backward.names:
            raise kernel.backward.place.error(
                f"pass `grad_{name}` to the function, as the pointer that it writes to, or leave {name} out of `grad`"
            )
