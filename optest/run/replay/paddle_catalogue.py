"""Which spec judges which of Paddle's APIs. A spec's `paddle` kernel says so, and shows what each argument is."""

import ast
import pickle
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from inspect import Parameter, Signature
from pathlib import Path
from typing import Any

from optest.backends.isolation.session import child_environment
from optest.backends.paddle.lines import Api
from optest.errors import UnavailableError
from optest.ops.imports import LIBRARY, follow, import_leading
from optest.ops.model import Kernel, Op
from optest.ops.specs.suites import Suite, library

_METHODS = "paddle.Tensor"
_FUNCTIONS = ("paddle", "paddle.linalg", "paddle.nn.functional")  # where a method's function may be


@dataclass(frozen=True)
class Template:
    """A call of an API, over a spec's names."""

    op: Op
    kernel: Kernel | None  # the spec's own for Paddle
    api: str
    arguments: tuple[ast.expr, ...]
    keywords: Mapping[str, ast.expr]


@dataclass(frozen=True)
class Entry:
    """How to read the lines of one API."""

    templates: Sequence[Template]  # to try in turn; all are of one API, which this one is a form of
    signature: Signature  # of that API
    own_signature: Signature
    in_place: bool


def particulars() -> Any:
    """The library's account of the APIs that their specs' kernels do not explain."""
    return follow(import_leading("bindings", LIBRARY), ("bindings", "paddle", "lines"))


class Catalogue:
    def __init__(self, suite: Suite) -> None:
        ops = {op.name: op for each in dict.fromkeys((library(), suite)) for op in each.specs()}
        derived = [each for op in library().specs() for each in _templates(op)]
        spelled = [each for op_name, text in particulars().CALLS for each in _templates(library().load(op_name), text)]
        own = [each for op in ops.values() if op.root != LIBRARY for each in _templates(op)]
        self._templates: dict[str, list[Template]] = {}
        for templates in (derived, spelled, own):  # each replaces those before
            grouped = defaultdict(list)
            for each in templates:
                grouped[each.api].append(each)
            self._templates |= grouped
        self._aliases = {
            alias: each.api for each in (*derived, *own) for alias in each.op.aliases if alias.startswith("paddle.")
        }
        modules = {name.rpartition(".")[0] for name in (*self._templates, *self._aliases)}
        self._apis = _installed_apis(sorted({*modules, *_FUNCTIONS, _METHODS, "paddle.tensor"}))
        self._by_identity = {self._apis[name].identity: name for name in self._templates if name in self._apis}

    def lacks(self, api: str) -> bool:
        """Whether the installed Paddle is known not to have it."""
        return api not in self._apis and api.rpartition(".")[0] in (*_FUNCTIONS, _METHODS)

    def entry(self, api: str) -> Entry | None:
        if api not in self._apis:
            return None
        name, in_place = self._explained(api), False
        if name is None and api.endswith("_") and not api.endswith("__"):
            name, in_place = self._explained(api.removesuffix("_")), True
        if name is None or name not in self._apis:
            return None
        templates = self._templates[name]
        positions = (Parameter(f"operand{at}", Parameter.POSITIONAL_ONLY) for at in range(len(templates[0].arguments)))
        signature = self._apis[name].signature or Signature(list(positions))
        own = self._apis[api].signature or signature
        # As `normal_(x, mean, std)` beside `normal(mean, std, shape)`, which is another function.
        if next(iter(signature.parameters), None) in list(own.parameters)[1:]:
            return None
        return Entry(templates, signature, own, in_place)

    def _explained(self, api: str) -> str | None:
        """The name under which a template has this function."""
        module, _, name = api.rpartition(".")
        for each in (api, *(f"{home}.{name}" for home in _FUNCTIONS if module == _METHODS)):
            if each in self._templates:
                return each
            if each in self._apis and (found := self._by_identity.get(self._apis[each].identity)):
                return found
        return self._aliases.get(api)


def _templates(op: Op, text: str | None = None) -> Iterator[Template]:
    kernels = [each for each in op.kernels if each.backend == "paddle"]
    spelled = [(ast.parse(text, mode="eval"), next(iter(kernels), None))] if text else []
    for tree, kernel in spelled or [(each.forward.tree, each) for each in kernels]:
        if not isinstance(call := tree.body, ast.Call):
            continue
        keywords = {each.arg or "": each.value for each in call.keywords}
        match call.func:
            case ast.Attribute(ast.Name(name) as tensor, method) if name in op.inputs:
                yield Template(op, kernel, f"{_METHODS}.{method}", (tensor, *call.args), keywords)
            case function if (
                (api := ast.unparse(function)).startswith("paddle.") and "(" not in api and "._" not in api
            ):
                yield Template(op, kernel, api, tuple(call.args), keywords)


def _installed_apis(modules: Sequence[str]) -> dict[str, Api]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "signatures")
        command = [sys.executable, "-P", "-m", "optest.backends.paddle.lines", str(path), *modules]
        finished = subprocess.run(command, env=child_environment(), stdin=subprocess.DEVNULL, capture_output=True)
        if finished.returncode:
            cause = finished.stderr.decode(errors="replace").strip().rpartition("\n")[2]
            raise UnavailableError(f"these lines need Paddle, for its signatures: {cause}")
        return {name: Api(*each) for name, each in pickle.loads(path.read_bytes()).items()}
