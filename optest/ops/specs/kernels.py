"""Reading `kernels`."""

from collections.abc import Collection, Mapping
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path

from optest.errors import unknown
from optest.formats.elements import FORMATS, TF32
from optest.ops.model import DEVICES, OPT_INS, Kernel, Op
from optest.ops.scopes import backward_names, forward_names, where_names
from optest.ops.specs.c_kernels import C_KEYS, with_sources
from optest.ops.specs.document import Node, read_expression
from optest.ops.specs.keys import DTYPE, EXPRESSION, TEXT, choice, declare, either, mapping, word_list
from optest.ops.specs.operands import optional_expression, read_dtype, read_dtypes

# A spec may name these even where they are not installed.
_FRAMEWORKS = ("torch", "paddle", "jax")
_ACCURACIES = ("strict", "native")
_NONE = {"enum": ["none"]}
_KEYS = {
    "backend": declare("What runs it. Default: the kernel's name.", {"enum": [*_FRAMEWORKS, "c"]}, TEXT),
    "forward": declare("The call. If it names an output, it gets a tensor to write that into.", TEXT),
    "backward": declare("A call that gives the gradients, or `none`. Default: autograd.", _NONE, EXPRESSION),
    "double_backward": declare("`none` if autograd cannot differentiate twice.", _NONE, EXPRESSION),
    "where": declare("The cases that it supports, such as `contiguous and size > 0`.", EXPRESSION),
    "accepts": declare("Further cases that it wants.", word_list(choice(OPT_INS))),
    "dtypes": declare("Those of the spec's that it claims.", word_list(DTYPE)),
    "device": declare("The device, if it runs on only one.", choice(DEVICES)),
    "compute": declare("The type that it computes in, if narrower than usual.", choice([TF32.name]), DTYPE),
    "accuracy": declare("Its accuracy, in place of the spec's.", choice(_ACCURACIES)),
    "scratch": declare("Inputs and upstream gradients, such as grad_out, that it may overwrite.", word_list(TEXT)),
    "wider": declare("Outputs and gradients that it may return in a wider dtype.", word_list(TEXT)),
    **C_KEYS,
}
KERNEL = either(mapping(_KEYS, "forward"), EXPRESSION)


@cache
def installed_backends() -> dict[str, EntryPoint]:
    return {point.name: point for point in entry_points(group="optest.backends")}


def backend_names() -> tuple[str, ...]:
    return tuple(dict.fromkeys((*_FRAMEWORKS, *installed_backends())))


def read_kernel(name: str, node: Node, root: Path, op: Op) -> Kernel:
    keys = node.mapping(_KEYS) if node.is_mapping else {"forward": node}
    if "forward" not in keys:
        raise node.key_error(f"the kernel {name!r} needs a `forward`")
    backend = _backend(name, node, keys)
    forward = read_expression(keys["forward"], root).require_names(forward_names(op), functions=backend == "c")
    if forward.paths and forward.text.replace(".", "").isidentifier():
        raise keys["forward"].error(f"write the call: {forward.text}({', '.join([*op.inputs, *op.attrs])})")
    backward, derivatives = None, 2
    if "double_backward" in keys:
        if not _absent(keys["double_backward"]):
            raise keys["double_backward"].error("the only value is `none`; without the key, autograd supplies it")
        derivatives = 1
    if "backward" in keys and _absent(keys["backward"]):
        derivatives = 0
    elif "backward" in keys:
        backward = read_expression(keys["backward"], root).require_names(backward_names(op), functions=backend == "c")
        derivatives = 1
    where = optional_expression(keys, "where", root)
    kernel = Kernel(
        name=name,
        backend=backend,
        forward=forward,
        backward=backward,
        derivatives=derivatives,
        where=where and where.require_names(where_names(op)),
        accepts=tuple(word.choice(OPT_INS, "opt-in") for word in keys["accepts"].words()) if "accepts" in keys else (),
        dtypes=_claimed(keys["dtypes"], op.dtypes) if "dtypes" in keys else (),
        device=keys["device"].choice(DEVICES, "device") if "device" in keys else None,
        compute=_compute(keys["compute"]) if "compute" in keys else None,
        accuracy=keys["accuracy"].choice(_ACCURACIES, "accuracy") if "accuracy" in keys else None,
        scratch=_tensors(keys.get("scratch"), "input or upstream gradient", op.inputs, op.outputs),
        wider=_tensors(keys.get("wider"), "output or gradient", op.outputs, op.grad),
    )
    if backend == "c":
        return with_sources(kernel, node, keys, root, op)
    for key in C_KEYS:
        if key in keys:
            raise keys[key].key_error(f"`{key}` belongs to a kernel with `backend: c`")
    return kernel


def _backend(name: str, node: Node, keys: Mapping[str, Node]) -> str:
    if "backend" in keys:
        return keys["backend"].choice(backend_names(), "backend")
    if name.lower() not in backend_names():
        cause = unknown("backend", name, backend_names())
        raise node.key_error(f"{cause} (a kernel with a name of its own needs `backend:` and `forward:`)")
    return name.lower()


def _tensors(node: Node | None, what: str, plain: Collection[str], differentiated: Collection[str]) -> tuple[str, ...]:
    choices = (*plain, *(f"grad_{name}" for name in differentiated))
    return tuple(word.choice(choices, what) for word in node.words()) if node else ()


def _absent(node: Node) -> bool:
    return node.text().lower() in ("none", "null", "false", "no")


def _claimed(node: Node, declared: Collection[str]) -> tuple[str, ...]:
    for dtype in read_dtypes(node):
        if dtype not in declared:
            raise node.error(f"{dtype} is not among the spec's dtypes")
    return read_dtypes(node)


def _compute(node: Node) -> str:
    if node.text().lower() == TF32.name:
        return TF32.name
    if FORMATS[read_dtype(node)].kind != "float":
        raise node.error("the compute type is tf32 or a float dtype")
    return read_dtype(node)
