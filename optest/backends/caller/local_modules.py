"""Sending a callable whose module the kernel's process cannot import, such as a test under pytest's importlib mode."""

import contextlib
import sys
from collections.abc import Iterator
from types import ModuleType

import cloudpickle


@contextlib.contextmanager
def sent_by_value() -> Iterator[set[str]]:
    """Within this, the functions and classes of such modules are pickled whole. Gives the modules' names."""
    registered = cloudpickle.list_registry_pickle_by_value()
    local = [module for name, module in list(sys.modules.items()) if name not in registered and _is_local(name, module)]
    for module in local:
        cloudpickle.register_pickle_by_value(module)
    try:
        yield {"__main__", *cloudpickle.list_registry_pickle_by_value()}
    finally:
        for module in local:
            cloudpickle.unregister_pickle_by_value(module)


def _is_local(name: str, module: object) -> bool:
    facts = vars(module) if type(module) is ModuleType else {}
    file = facts.get("__file__")
    if facts.get("__name__") != name or name == "__main__" or not isinstance(file, str) or not file.endswith(".py"):
        return False
    installed = "-packages" in file or name.partition(".")[0] in sys.stdlib_module_names
    rewritten = "@pytest_ar" in facts  # a plain import would give other code
    return not installed and (rewritten or _origin(name) != file)


def _origin(name: str) -> str | None:
    """The file that `import name` would find in a fresh process. `find_spec` would answer from `sys.modules`."""
    parts, folders, origin = name.split("."), None, None
    finders = [finder for finder in sys.meta_path if not type(finder).__module__.startswith("_pytest")]
    for depth in range(1, len(parts) + 1):
        found = next(filter(None, (finder.find_spec(".".join(parts[:depth]), folders) for finder in finders)), None)
        if found is None:
            return None
        origin, folders = found.origin, list(found.submodule_search_locations or ())
    return origin
