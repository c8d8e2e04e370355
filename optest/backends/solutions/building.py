"""Importing or compiling a solution. This runs only in the solution's process."""

import fcntl
import importlib
import os
import sys
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np
import torch

from optest.backends.solutions.tampering import Cheat, Originals
from optest.errors import OptestError, described
from optest.files import write_atomically
from optest.formats.elements import Array, Format
from optest.ops.problems.float4 import taking_bytes
from optest.ops.problems.kernelbench import constructed
from optest.ops.problems.model import FunctionProgram, ModelProgram, Program, contents_of, digest_of
from optest.ops.problems.pairing import Entry, entries_of
from optest.ops.problems.sources import run_source, seed_everything
from optest.ops.tracing.resident import Resident
from optest.ops.tracing.tensors import from_carrier

_COMPILED = (".c", ".cc", ".cpp", ".cxx", ".cu")
_MOST_CHARACTERS = 2000


class BuildError(OptestError):
    """The solution cannot be imported, compiled or constructed. That is its own failure."""


@dataclass
class Built:
    function: Callable[..., Any]  # whose parameters are loaded
    called: Callable[..., Any]  # the same, or its compiled form
    originals: Originals
    measured: float | None = None  # the seconds or the work of the last call, if either was asked for
    held: dict[int, torch.Tensor] = field(default_factory=dict)  # the weights that no request carries, by their places
    checksums: dict[int, int] = field(default_factory=dict)

    def require_held_unchanged(self) -> None:
        for at, each in self.held.items():
            if _checksum(each) != self.checksums[at]:
                raise Cheat(f"it has changed its argument {at + 1}")


current: Built | None = None


def build(program: Program, seed: int, device: str, compiles: bool) -> list[Entry]:
    """Make it this process's solution. The entries are its parameters, as `seed` has made them."""
    global current
    originals = Originals()
    try:
        with _own_folder(program) as folder:
            if isinstance(program, ModelProgram):
                function = model = _model(program, seed)
                entries = entries_of(model)
                model.to(device)
            else:
                seed_everything(seed)
                function, entries = _function(program, folder), []
            current = Built(function, torch.compile(function) if compiles else function, originals)
    except (Exception, SystemExit) as error:
        raise BuildError(_brief(described(error))) from None
    return entries


def hold(at: int, weight: Array, fmt: Format, device: str) -> None:
    """New values go into the memory of the old ones, which shows what is cached by pointer."""
    assert current
    new, old = from_carrier(weight, fmt, device), current.held.get(at)
    current.held[at] = new if old is None or (old.shape, old.dtype) != (new.shape, new.dtype) else old.copy_(new)
    current.checksums[at] = _checksum(current.held[at])


def keep_only(places: Collection[int]) -> None:
    """Of the weights. The memory that they came through goes back to the device."""
    assert current
    current.held = {at: each for at, each in current.held.items() if at in places}
    if any(each.is_cuda for each in current.held.values()):
        torch.cuda.empty_cache()


def _checksum(tensor: torch.Tensor) -> int:
    return Resident(tensor.view(-1).view(torch.uint8), np.dtype(np.uint8)).checksum()


def measured() -> float | None:
    return current.measured if current else None


def _brief(text: str) -> str:
    """A compiler's errors come after its long command lines."""
    first, *rest = text.splitlines()
    return "\n".join([first[:300], *([each for each in rest if "error" in each] or rest)[:8]])[:_MOST_CHARACTERS]


@contextmanager
def _own_folder(program: Program) -> Iterator[Path]:
    """torch caches an extension by its name, which many solutions share."""
    cache = Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")).absolute()
    folder = cache / "optest" / "solutions" / digest_of(contents_of(program), torch.__version__, sys.version)
    os.environ["TORCH_EXTENSIONS_DIR"] = str(folder / "extensions")
    os.environ["PATH"] = f"{os.environ.get('PATH', '')}{os.pathsep}{Path(sys.executable).parent}"  # for ninja
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        for stale in folder.glob("extensions/*/lock"):  # of a build that was killed, which torch would wait for
            stale.unlink()
        yield folder


def _model(program: ModelProgram, seed: int) -> torch.nn.Module:
    module = run_source(ModuleType("optest_solution"), *program.problem)
    get_init_inputs = module.get_init_inputs
    if not program.solution:
        return constructed(module.Model, get_init_inputs, seed)
    sys.path.append(os.path.dirname(program.solution[0]))
    if not hasattr(run_source(module, *program.solution), "ModelNew"):
        raise NameError("the file defines no ModelNew")
    return constructed(module.ModelNew, get_init_inputs, seed)


def _function(program: FunctionProgram, folder: Path) -> Callable[..., Any]:
    root = folder / "optest_solution"
    for name, text in program.sources.items():
        if not (path := root / name).is_file() or path.read_bytes() != text.encode():  # a newer file is built again
            path.parent.mkdir(parents=True, exist_ok=True)
            write_atomically(path, text)
    if program.binding:
        module = _compiled(program, root)
    else:
        sys.path[:0] = str(folder), str(root)  # its files may import each other in either way
        module = importlib.import_module(".".join((root.name, *Path(program.file).with_suffix("").parts)))
    function = getattr(module, program.function)
    return taking_bytes(function, program.packed) if program.packed else function


def _compiled(program: FunctionProgram, root: Path) -> Any:
    from torch.utils import cpp_extension

    files = [str(root / name) for name in program.sources if name.endswith(_COMPILED)]
    options: dict[str, Any] = {**program.flags, "extra_include_paths": [str(root)]}
    if on_gpu := [each for each in files if each.endswith(".cu")]:  # both benchmarks link these
        folders = [f"-L{cpp_extension.CUDA_HOME}/{each}" for each in ("lib64", "lib64/stubs", "lib")]
        options["extra_ldflags"] = [
            *folders,
            "-lcuda",
            *["-lcublas"] * _names_cublas(program),
            *options.get("extra_ldflags", ()),
        ]
    if program.binding == "torch":
        return cpp_extension.load("optest_solution", files, **options)
    options |= {"cpp_files": [each for each in files if each not in on_gpu], "cuda_files": on_gpu}
    library = importlib.import_module("tvm_ffi.cpp").build("optest_solution", build_directory=str(root), **options)
    return importlib.import_module("tvm_ffi").load_module(library)


def _names_cublas(program: FunctionProgram) -> bool:
    return any("cublas" in each for each in program.sources.values())
