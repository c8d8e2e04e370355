"""What a build tool that a kernel starts may read. It lists nothing, so that is all the sources in its folders."""

import os
import re
from collections import deque
from collections.abc import Sequence
from contextlib import suppress
from itertools import pairwise
from pathlib import Path

from optest.backends.isolation.callers import is_called_by_user

_TOOLS = re.compile(r"g?make|cmake|meson|scons|bazel|xmake|cargo")
# A compiler's sources are among its arguments, and the rest only answer a question.
_NO_TOOLS = re.compile(
    r"(.*-)?(cc|c\+\+|gcc|g\+\+|clang|clang\+\+|nvcc|hipcc|ptxas|ld|ar|config)(-[\d.]+)?"
    r"|nvidia-smi|cuobjdump|nvdisasm|git|uname|which|hostname|lscpu|nproc|ldconfig|ldd|nm|file|echo|true|sleep"
)
_FOLDER_OPTIONS = ("cd", "-C", "--directory", "-S", "--build", "-f", "--file", "--manifest-path", "sh", "bash")
_BUILD_FILE = re.compile(
    r"(GNUm|M|m)akefile(\.\w+)?|CMakeLists\.txt|meson\.build|SCons(truct|cript)|BUILD|Cargo\.toml|setup\.py|xmake\.lua"
    r"|.*\.(mk|mak|cmake|bazel|bzl)"
)
_SOURCE = re.compile(r".*\.([ch](c|h|pp|xx)?|cuh?|hip|in[cl]?|[it]pp|tcc|def|ptx|[sS]|asm|[fF](90)?|rs|zig|pyx|pxd|cl)")
_SCRIPT = re.compile(r"(?<![\w./+-])[\w./+-]+\.(?:py|sh|pl)\b")
_SKIPPED = {"CMakeFiles", "__pycache__", "node_modules", "site-packages", "dist-packages"}
_MOST_ENTRIES, _MOST_FILES = 50_000, 2_000


def tool_paths(command: Sequence[str], folder: str) -> list[str]:
    """The folders in which a command may build, and the scripts that it runs. None if it builds nothing unlisted."""
    is_shell = command[1:2] == ["-c"] and command[0].endswith("sh")
    words = re.findall(r"[^\s;&|()'\"=]+", " ".join(command[2:])) if is_shell else list(command)
    program = os.path.basename(words[0]) if words else "true"
    is_plain = not is_shell or not re.search(r"[;&|\n]", command[2])
    if _NO_TOOLS.fullmatch(program) and is_plain and not (is_shell and any(map(_SOURCE.fullmatch, words))):
        return []
    if not _TOOLS.fullmatch(program) and not is_called_by_user():
        return []
    words = [part for word in words for part in re.split(r"(?<=^-C)(?=.)|(?<=^--directory)=", word)]
    given = [word for option, word in pairwise(["sh", *words]) if option in _FOLDER_OPTIONS]
    paths = [os.path.abspath(os.path.join(folder, each)) for each in (".", *given, *filter(_SCRIPT.fullmatch, words))]
    folders = [each if os.path.isdir(each) else os.path.dirname(each) for each in paths if os.path.exists(each)]
    # CMake builds outside of its sources.
    caches = "".join(_text(Path(each, "CMakeCache.txt")) for each in folders)
    homes = re.findall(r"(?m)^CMAKE_HOME_DIRECTORY:INTERNAL=(.+)$", caches)
    return list(dict.fromkeys([*folders, *homes, *filter(os.path.isfile, paths)]))


def is_build_input(path: Path) -> bool:
    return bool(_SOURCE.fullmatch(path.name) or _BUILD_FILE.fullmatch(path.name))


def sources_below(top: Path) -> tuple[list[Path], bool]:
    """The sources and build files, the nearest first, and whether those are all."""
    found, pending, entries = list[Path](), deque([top]), 0
    while pending and entries < _MOST_ENTRIES and len(found) <= _MOST_FILES:
        folder, names = pending.popleft(), list[str]()
        with suppress(OSError):
            names = sorted(os.listdir(folder))
        entries += len(names)
        if folder != top and {"pyvenv.cfg", "conda-meta", "CMakeCache.txt"}.intersection(names):
            continue
        for path in (folder / name for name in names if not name.startswith(".") and name not in _SKIPPED):
            if os.path.isdir(path):
                pending += [] if path.is_symlink() and folder.resolve().is_relative_to(path.resolve()) else [path]
            elif is_build_input(path) and os.path.isfile(path):
                found.append(path)
    return found[:_MOST_FILES], not pending and len(found) <= _MOST_FILES


def scripts_of(file: Path) -> list[Path]:
    """Those that a build file names, such as a generator of sources."""
    names = set(_SCRIPT.findall(_text(file))) if _BUILD_FILE.fullmatch(file.name) else ()
    return [Path(os.path.abspath(file.parent / name)) for name in names if os.path.isfile(file.parent / name)]


def _text(path: Path) -> str:
    with suppress(OSError):
        return path.read_text(encoding="utf-8", errors="replace")
    return ""
