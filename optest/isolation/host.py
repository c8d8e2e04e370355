"""The kernel's side of a session: one backend, and the kernels loaded into it."""

from collections.abc import Callable
from typing import Any

from optest.backends.base import Backend
from optest.backends.invocation import Loaded, load
from optest.backends.substitutes import Parameter, parameters
from optest.calls import Outcome, Request, Trouble
from optest.errors import UnavailableError, described
from optest.isolation.loaded_files import loaded_files
from optest.specs.kernels import installed_backends
from optest.specs.model import Kernel


def backend_class(name: str) -> Callable[[str | None], Backend]:
    if name not in installed_backends():
        raise UnavailableError(f"no {name} backend is installed: install optest, or the package that provides it")
    try:
        return installed_backends()[name].load()
    except ModuleNotFoundError as error:
        raise UnavailableError(
            f"{error.name} is not installed: run `pip install '.[{name}]'` in optest's checkout"
        ) from None
    except Exception as error:
        raise UnavailableError(f"{name} cannot be imported: {described(error)}") from None


class Host:
    def __init__(self, backend: str, device: str | None, debug: bool = False, sanitized: bool = False) -> None:
        self._backend = backend_class(backend)(device)
        self._backend.sanitized = sanitized
        self._debug = debug
        self._loaded: Loaded | None = None
        self._timers: dict[int, Callable[[], float | Trouble]] = {}

    def environment(self) -> dict[str, Any]:
        return {"device": self._backend.device, **self._backend.environment()}

    def loaded_files(self) -> set[str]:
        return loaded_files(self._backend)

    def parameters(self, function: Callable[..., Any] | str) -> list[Parameter] | None:
        return parameters(function)

    def load(self, kernel: Kernel, bound: set[str]) -> None:
        self._loaded = load(self._backend, kernel, bound)

    def run(self, request: Request) -> Outcome:
        assert self._loaded is not None
        return self._loaded.run(request, self._debug)

    def prepare(self, number: int, request: Request) -> None:
        assert self._loaded is not None
        self._timers[number] = self._loaded.timer(request, number)

    def time(self, number: int) -> float | Trouble:
        return self._timers[number]()
