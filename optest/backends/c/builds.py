"""Compiling a kernel's sources into a shared library, once for each content."""

import fcntl
import hashlib
import os
import platform
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from optest.backends.c.inputs import (
    BUILD_INPUT,
    named_by_flags,
    normalized,
    prerequisites,
    rivals,
    thin_members,
    traced,
)
from optest.backends.cuda_toolkit import find_program
from optest.errors import OptestError, UnavailableError, shortened
from optest.ops.specs.c_kernels import LANGUAGES

# nvcc links a private CUDA runtime into each library, so only code inside can ask it about a failed launch.
LAUNCH_ERROR = "optest_launch_error"
_LAUNCH_ERROR_SOURCE = f"""#include <cuda_runtime_api.h>
extern "C" __attribute__((visibility("default"))) const char* {LAUNCH_ERROR}() {{
    cudaError_t error = cudaGetLastError();
    return error == cudaSuccess ? 0 : cudaGetErrorString(error);
}}
"""
_HOST_COMPILERS = {"c": ("CC", "cc", "gcc", "clang"), "c++": ("CXX", "c++", "g++", "clang++")}
_MOST_LINES = 60  # of a compiler's complaint
_MOST_BYTES = 2**24  # a larger library, as a vendor's is, stands by its size and times


@dataclass(frozen=True)
class _Build:
    language: str
    compiler: tuple[str, ...]
    sources: tuple[Path, ...]
    flags: tuple[str, ...]
    root: Path

    def run(self, *arguments: str, may_fail: bool = False) -> str:
        try:
            done = subprocess.run(
                [*self.compiler, *arguments], cwd=self.root, stdin=subprocess.DEVNULL, capture_output=True
            )
        except OSError as error:
            raise UnavailableError(f"cannot run {self.compiler[0]}: {error.strerror}") from None
        if done.returncode and not may_fail:
            words = (done.stderr or done.stdout).decode(errors="replace").replace(f"{Path.cwd()}/", "").splitlines()
            head = f"{Path(self.compiler[0]).name} cannot build {', '.join(map(shortened, self.sources))}:"
            raise OptestError("\n".join([head, *words[:_MOST_LINES]]).rstrip())
        return os.fsdecode(done.stdout)

    def named(self, source: Path) -> list[str]:
        """A C++ compiler would take a .c file for C++, and mangle its names."""
        return ["-xc", str(source), "-xnone"] if (self.language, source.suffix) == ("c++", ".c") else [str(source)]

    def command(self) -> list[str]:
        """The debug information holds the prototypes. With -Bsymbolic, a name that libm also has stays the kernel's."""
        sources = [word for source in self.sources for word in self.named(source)]
        position_independent = "-Xcompiler=-fPIC" if self.language == "cuda" else "-fPIC"
        return ["-shared", "-g", position_independent, "-Xlinker", "-Bsymbolic", *sources, *self.flags, "-lm"]

    def inputs(self) -> list[Path]:
        """The compiler and the linker list them anew each time, as a new header or library may shadow an old one."""
        linked = [flag for flag in self.flags if re.search(r"\.(a|o|so)$", flag) and os.path.isfile(self.root / flag)]
        flags = [flag for flag in self.flags if flag not in linked]
        rules = "".join(self.run("-M", *flags, *self.named(source)[:2]) for source in self.sources)
        words = (*prerequisites(rules), *linked, *named_by_flags(self.flags), *traced(self._link_trace()))
        files = list(filter(os.path.isfile, {*self.sources, *(self.root / word for word in words)}))
        members = (member for file in files for member in thin_members(file))
        return sorted(set(map(normalized, (*files, *filter(os.path.isfile, members)))))

    def _link_trace(self) -> str:
        """The linker finds the same libraries for an empty program, which it then fails to link."""
        if all(re.match(r"-([DIOUgm]|std=|arch=|lineinfo$|W[^l])", flag) for flag in self.flags):
            return ""  # none of these can name a library
        with tempfile.TemporaryDirectory() as scratch:
            empty = Path(scratch, "empty.c" if self.language == "c" else "empty.cpp")
            empty.write_text("typedef int unused;\n")
            return self.run(str(empty), "-Xlinker", "--trace", *self.flags, "-o", f"{empty}.out", may_fail=True)

    def digest(self) -> str:
        """Of all that decides the library."""
        settings = self.compiler, self.run("--version"), self.command(), platform.machine(), _LAUNCH_ERROR_SOURCE
        digest, files = hashlib.sha256(ascii(settings).encode()), self.inputs()
        for file in (*files, *rivals(files, self.sources, self.flags, self.root)):
            sys.audit(BUILD_INPUT, file)
        for file in files:
            status = file.stat()
            stamp = f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}".encode()
            content = stamp if status.st_size > _MOST_BYTES else file.read_bytes()
            digest.update(os.fsencode(file) + hashlib.sha256(content).digest())
        return digest.hexdigest()[:32]


def build(sources: Sequence[Path], flags: Sequence[str], root: Path, architecture: str | None) -> Path:
    """The library's path in the cache. `architecture` is the GPU's, such as sm_90."""
    languages = {LANGUAGES[source.suffix] for source in sources}
    language = next(each for each in ("cuda", "c++", "c") if each in languages)
    folder = Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")).absolute() / "optest" / "builds"
    if language == "cuda":
        _require_plain([*map(str, sources), *flags, str(folder)])
    flags = (*_defaults(language, flags, architecture), *flags)
    job = _Build(language, _compiler(language), tuple(sources), flags, root)
    try:
        return _cached(job, folder)
    except OSError as error:
        cause = f"{error.filename or folder}: {error.strerror}"
        raise OptestError(f"cannot build in the cache ({cause}); XDG_CACHE_HOME can name another folder") from None


def _cached(job: _Build, folder: Path) -> Path:
    digest = job.digest()
    library = folder / f"{digest}.so"
    if library.exists():
        return library
    folder.mkdir(parents=True, exist_ok=True)
    with library.with_suffix(".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if library.exists():
            return library
        with tempfile.TemporaryDirectory(dir=folder) as scratch:
            built, extra = Path(scratch, "kernel.so"), Path(scratch, f"{LAUNCH_ERROR}.cpp")
            extra.write_text(_LAUNCH_ERROR_SOURCE)
            job.run(*[str(extra)] * (job.language == "cuda"), *job.command(), "-o", str(built))
            if not built.exists():
                raise OptestError("the compiler made no library: look at `flags`")
            if job.digest() != digest:
                raise OptestError("a source changed while it was being built; run again")
            built.replace(library)
    return library


def _defaults(language: str, flags: Sequence[str], architecture: str | None) -> list[str]:
    """Each only where the spec is silent, as nvcc objects to a repeated option."""

    def unless(*prefixes: str) -> bool:
        return not any(flag.startswith(prefixes) for flag in flags)

    wanted = {"-O2": unless("-O", "--optimize")}
    if language == "cuda":
        wanted["-lineinfo"] = unless("-G", "-lineinfo", "--device-debug", "--generate-line-info")
        wanted[f"-arch={architecture}"] = unless("-arch", "-gencode", "--gpu-architecture", "--generate-code")
    return [flag for flag, used in wanted.items() if used]


def _compiler(language: str) -> tuple[str, ...]:
    if language == "cuda":
        if nvcc := find_program("nvcc"):
            return (nvcc,)
        raise UnavailableError("nvcc is not installed: install the CUDA toolkit, or set CUDA_HOME")
    variable, *usual = _HOST_COMPILERS[language]
    try:
        chosen = shlex.split(os.environ.get(variable, ""))
    except ValueError as error:
        raise UnavailableError(f"cannot read {variable}: {str(error).lower()}") from None
    if found := next(filter(None, map(shutil.which, chosen[:1] or usual)), None):
        return os.path.abspath(found), *chosen[1:]
    if chosen:
        raise UnavailableError(f"{variable} names {chosen[0]}, which is not installed")
    raise UnavailableError(f"no {language.upper()} compiler is installed: install {usual[1]}, or set {variable}")


def _require_plain(words: Sequence[str]) -> None:
    for word in words:
        if re.search(r"[$`]", word):
            raise OptestError(f"nvcc hands its arguments to a shell, so they may not hold $ or `: {word}")
