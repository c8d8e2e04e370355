"""A log of the files that a run's processes load. Each process appends as it goes, so a crash loses nothing."""

import contextlib
import importlib.util
import json
import os
import re
import stat
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal, NamedTuple

from optest.backends.base import Backend
from optest.backends.c.inputs import BUILD_INPUT, ninja_inputs, normalized
from optest.backends.isolation.build_tools import tool_paths
from optest.backends.isolation.import_search import ImportWatcher, Search
from optest.backends.isolation.link_map import library_names

_VARIABLE = "OPTEST_LOADED_FILES"  # names the log to the kernel's process
_WRITING = os.O_WRONLY | os.O_RDWR
_SOURCE = re.compile(r"\.(py|c|cc|cpp|cxx|cu|ptx)$")
_KEPT = re.compile(r"\.([ch](c|h|pp|xx)?|cuh?|in[cl]|def|ptx|ya?ml)$")
_CHANGES = {"os.remove": 0, "os.rename": 1}  # with the argument that names the file
_STARTS = ("subprocess.Popen", "os.system")
_WATCHED = {"open", "import", "ctypes.dlopen", "pickle.find_class", BUILD_INPUT, *_STARTS, *_CHANGES}
_FILE_CLOCK = 5  # CLOCK_REALTIME_COARSE, by which Linux stamps files

Use = Literal["read", "mapped", "sought", "written", "built"] | Search


class Loaded(NamedTuple):
    use: Use
    path: str
    changed_at: int  # its ctime when it was used, or 0 if there was no such file. Of a build, when it began
    by_engine: bool
    form: str = ""  # of the module that an import found there


class _Listener:
    """An audit hook cannot be removed, so each process has one, which is off while `log` is None."""

    def __init__(self) -> None:
        self.log: int | None = None
        self.in_engine = self.hooked = self.may_have_linked = False
        self.seen: set[tuple[Use, str]] = set()

    def start(self, log: int, in_engine: bool) -> None:
        self.log, self.in_engine = log, in_engine
        if not self.hooked:
            self.hooked = True
            sys.addaudithook(self._hear)
            sys.meta_path.insert(0, ImportWatcher(lambda: self.log is not None, self._searched))

    def _hear(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event in _WATCHED and self.log is not None:
            # What is wrong with the arguments is for the call itself to say.
            with contextlib.suppress(OSError, TypeError, ValueError):
                self._take(event, arguments)

    def _take(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open":
            self._opened(os.fsdecode(arguments[0]), arguments[2])
        elif event in _CHANGES:
            self.note("written", arguments[_CHANGES[event]])
        elif event == BUILD_INPUT:
            self.note("sought", arguments[0])
        elif event == "subprocess.Popen":
            self._started(list(map(os.fsdecode, arguments[1])), os.fsdecode(arguments[2] or ""))
        elif event == "os.system":
            self._started(["sh", "-c", os.fsdecode(arguments[0])], "")
        elif event == "pickle.find_class":  # the next request has come, so the last one's libraries are mapped
            if self.may_have_linked:
                self.note_libraries()
        elif library := arguments[event == "import"]:
            self.may_have_linked = True
            self.note("read", library)

    def _started(self, command: list[str], folder: str) -> None:
        for word in filter(_SOURCE.search, command):  # it may be a compiler
            self.note("read", os.path.join(folder, word))
        with unheard():
            paths = tool_paths(command, folder)
        for path in paths:
            if os.path.isdir(path):
                self._append("built", path, time.clock_gettime_ns(_FILE_CLOCK))
            else:
                self.note("read", path)

    def _searched(self, use: Search, stem: str, form: str) -> None:
        self._append(use, stem, 0, form)

    def _opened(self, path: str, flags: int) -> None:
        # A source that is opened to add to it, or to lock it, is still the user's.
        keeps_source = not flags & os.O_TRUNC and _KEPT.search(path) and os.path.exists(path)
        if flags & _WRITING and not keeps_source:
            self.note("written", path)
        elif os.path.basename(os.path.dirname(path)) == "__pycache__":
            self.note("read", importlib.util.source_from_cache(path))
        elif os.path.splitext(path)[1]:  # a file with no suffix is a flag, a lock or the system's state
            self.note("read", path)

    def note(self, use: Use, given: Any) -> None:
        path = os.path.abspath(os.fsdecode(given))
        if self.log is None or (use, path) in self.seen:
            return
        try:
            status = os.stat(path)
            changed_at = status.st_ctime_ns if stat.S_ISREG(status.st_mode) else 0
        except OSError:
            changed_at = 0
        if changed_at or use in ("sought", "written"):
            self._append(use, path, changed_at)

    def _append(self, use: Use, path: str, changed_at: int, form: str = "") -> None:
        if self.log is not None and (use, path) not in self.seen:
            self.seen.add((use, path))
            os.write(self.log, f"{json.dumps([use, path, changed_at, self.in_engine, form])}\n".encode())

    def note_libraries(self) -> None:
        """The dynamic linker raises no audit event, so ask the system what it has mapped."""
        self.may_have_linked = False
        with contextlib.suppress(OSError), open("/proc/self/maps", "rb") as maps:
            for path in map(os.fsdecode, set(re.findall(rb"(?m)^\S+ ..x. \S+ \S+ \S+ +(/.*)$", maps.read()))):
                if ("mapped", path) not in self.seen:
                    self.note("mapped", path)
                    for source in ninja_inputs(os.path.dirname(path)):
                        self.note("read", source)
        for name in library_names():  # a link such as libk.so.1 may come to lead elsewhere
            self.note("mapped", normalized(Path(name)))


_listener = _Listener()


class LoadLog:
    """The engine's end."""

    def __init__(self) -> None:
        self.begun = time.time_ns()
        self._file = tempfile.NamedTemporaryFile("a+b", buffering=0, prefix="optest-")  # noqa: SIM115
        self._appender = os.open(self._file.name, os.O_WRONLY | os.O_APPEND)
        self._taken = 0
        _listener.seen.clear()

    @contextlib.contextmanager
    def listening(self) -> Iterator[None]:
        """To this process, its forks, and each kernel's process that starts meanwhile."""
        os.environ[_VARIABLE] = self._file.name
        _listener.start(self._appender, in_engine=True)
        try:
            yield
        finally:
            _listener.log = None
            os.environ.pop(_VARIABLE, None)

    def news(self) -> list[Loaded]:
        unread = os.pread(self._file.fileno(), os.fstat(self._appender).st_size - self._taken, self._taken)
        whole = unread[: unread.rfind(b"\n") + 1]
        self._taken += len(whole)
        return [Loaded(*json.loads(line)) for line in whole.splitlines()]

    def close(self) -> None:
        os.close(self._appender)
        self._file.close()


@contextlib.contextmanager
def unheard() -> Iterator[None]:
    """Around optest's own reading and writing."""
    log, _listener.log = _listener.log, None
    try:
        yield
    finally:
        _listener.log = log


def loaded_files(backend: Backend | None = None) -> set[str]:
    """Bring the log up to date. Returns the files that this process has put in it."""
    if _listener.log is not None:
        _listener.note_libraries()
    return {path for use, path in _listener.seen if use in ("read", "mapped", "sought")}


def _join() -> None:
    """In a kernel's process, before the framework is imported. What the kernel starts in turn is not told."""
    if log := os.environ.pop(_VARIABLE, None):
        with contextlib.suppress(OSError):
            _listener.start(os.open(log, os.O_WRONLY | os.O_APPEND), in_engine=False)


_join()
