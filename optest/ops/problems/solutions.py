"""A FlashInfer-Bench or SOL-ExecBench solution: JSON that has source files and says how to build them."""

from importlib.util import find_spec
from pathlib import Path, PurePosixPath

from optest.files import read_text
from optest.ops.problems.fields import Field, parsed
from optest.ops.problems.model import FunctionProgram

_PYTHON = ("python", "pytorch", "triton", "tilelang", "cute_dsl", "cutile", "cudnn_frontend")
_NATIVE = ("cpp", "cuda", "cuda_cpp", "cutlass", "cudnn", "cublas")
_FLAGS = {"cflags": "extra_cflags", "cuda_cflags": "extra_cuda_cflags", "ld_flags": "extra_ldflags"}
_SOL_FLAGS = {"extra_cuda_cflags": ["-O3", "--use_fast_math"]}


def read_solution(path: Path, device: str) -> FunctionProgram:
    """Nothing of it is run here."""
    solution = parsed(read_text(path), str(path))
    spec, sources = solution["spec"], dict(_source(each, path.parent) for each in solution["sources"].members())
    solution["definition"].text()
    listed = spec.get("languages")  # as SOL-ExecBench has it
    languages = listed.members() if listed else [spec["language"]]
    native = [each for each in languages if each.choice("language", (*_PYTHON, *_NATIVE)) in _NATIVE]
    file, _, function = spec["entry_point"].text().partition("::")
    if not function.isidentifier() or (file := str(PurePosixPath(file))) not in sources:
        raise spec["entry_point"].error(f"expected FILE::FUNCTION, with one of the sources: {', '.join(sources)}")
    binding = given.choice("binding", ("torch", "tvm-ffi")) if (given := spec.get("binding")) else None
    binding = (binding or ("torch" if listed else "tvm-ffi")) if native else None
    if binding == "tvm-ffi" and not find_spec("tvm_ffi"):
        raise spec.place.error("`spec.binding`: it is built with tvm-ffi; run `pip install apache-tvm-ffi`")
    if device != "cuda" and (needy := next((each for each in native if each.value != "cpp"), None)):
        raise needy.error(f"{needy.value} needs a GPU")
    flags, options = dict(_SOL_FLAGS if listed else {}), spec.get("compile_options")
    for key, keyword in _FLAGS.items():
        if options and (words := options.get(key)):
            flags[keyword] = [each.text() for each in words.members()]
    fills = spec.get("destination_passing_style")
    return FunctionProgram(sources, file, function, fills.flag() if fills else True, binding, flags)


def _source(source: Field, folder: Path) -> tuple[str, str]:
    """One without `content` is a file beside the solution."""
    path = PurePosixPath(source["path"].text())
    if path.is_absolute() or ".." in path.parts or not path.parts or "\0" in str(path):
        raise source["path"].error("expected a relative path without `..`")
    is_beside = not source.get("content") and (folder / path).is_file()
    return str(path), read_text(folder / path) if is_beside else source["content"].text()
