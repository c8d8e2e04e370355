"""The kernel's side of a session: one backend, and the kernels loaded into it."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

from optest.backends.base import Backend
from optest.backends.calls import Outcome, Request, Stage
from optest.backends.invocation import Loaded, load
from optest.backends.isolation.loaded_files import loaded_files
from optest.backends.substitutes import Parameter, parameters
from optest.errors import UnavailableError, described
from optest.ops.model import Kernel
from optest.ops.specs.kernels import installed_backends


def backend_class(name: str) -> type[Backend]:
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
    def __init__(
        self,
        backend: str,
        device: str | None,
        announce: Callable[[Stage], None] = lambda stage: None,
        debug: bool = False,
        sanitized: bool = False,
    ) -> None:
        self._choice = backend, device, sanitized
        self._announce, self._debug = announce, debug
        self._loaded: Loaded | None = None

    @cached_property
    def _backend(self) -> Backend:
        """Made late, so that it starts under the switches of a caller."""
        name, device, sanitized = self._choice
        backend = backend_class(name)(device)
        backend.sanitized = sanitized
        return backend

    def environment(self) -> dict[str, Any]:
        return {"device": self._backend.device, **self._backend.environment()}

    def loaded_files(self) -> set[str]:
        return loaded_files(self._backend)

    def parameters(self, function: Callable[..., Any] | str) -> list[Parameter] | None:
        self._backend  # noqa: B018 - a kernel's module may use the device as it is imported
        return parameters(function)

    def call(self, function: Callable[..., Any], *arguments: Any) -> Any:
        return function(*arguments)

    def release(self) -> None:
        self._backend.release()

    def load(self, kernel: Kernel, bound: set[str]) -> None:
        self._loaded = load(self._backend, kernel, bound)

    def run(self, request: Request) -> Outcome:
        assert self._loaded is not None
        return self._loaded.run(request, self._announce, self._debug)
