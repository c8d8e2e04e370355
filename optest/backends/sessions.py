"""The backends of one run, each started when first needed."""

from contextlib import suppress
from typing import Any, Self

from optest.backends.isolation.loaded_files import loaded_files
from optest.backends.isolation.session import IsolatedSession, Session
from optest.errors import OptestError


class Sessions:
    def __init__(self, in_process: bool = False) -> None:
        self.in_process = in_process
        self._open: dict[tuple[str, str | None], Session] = {}
        self._environments: dict[tuple[str, str | None], dict[str, Any]] = {}

    def get(self, backend: str, device: str | None) -> Session:
        """With no device: the GPU, if there is one."""
        if (backend, device) not in self._open:
            self._open[backend, device] = self._start(backend, device)
        return self._open[backend, device]

    def _start(self, backend: str, device: str | None) -> Session:
        return (Session if self.in_process else IsolatedSession)(backend, device)

    def environment(self, backend: str, device: str | None) -> dict[str, Any]:
        if (backend, device) not in self._environments:
            session = self.get(backend, device)
            found = self._environments[backend, device] = session.environment()
            self._environments.setdefault((backend, found["device"]), found)
            self._open.setdefault((backend, found["device"]), session)
        return self._environments[backend, device]

    def version(self, backend: str, device: str) -> str:
        return self.environment(backend, device)["version"]

    def environments(self) -> dict[str, dict[str, Any]]:
        return {f"{backend}-{device}": each for (backend, device), each in self._environments.items() if device}

    def log_libraries(self, backend: str, device: str) -> None:
        """After a job: have its process and this one log the shared libraries that they have loaded."""
        with suppress(OptestError):  # a process that has died since logged what it could
            self.get(backend, device).loaded_files()
        loaded_files()

    def close(self) -> None:
        """End the processes. They start again if they are needed."""
        while self._open:
            self._open.popitem()[1].close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
