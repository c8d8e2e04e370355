"""Running each configuration of a `triton.autotune`, since another GPU may pick any of them."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from optest.backends.base import LayoutUnavailable

# The autotuner passes over a configuration that raises one of these.
_UNFIT = ("OutOfResources", "CompileTimeAssertionFailure", "PTXASError")


@contextmanager
def autotuners(forced: tuple[str, str] | None = None) -> Iterator[dict[str, list[str]]]:
    """Gives the configurations of each kernel that is launched meanwhile. `forced` names a kernel and one of them."""
    seen: dict[str, list[str]] = {}
    if not (module := sys.modules.get("triton.runtime.autotuner")):
        yield seen
        return
    plain = module.Autotuner.run

    def run(tuner: Any, *args: Any, **kwargs: Any) -> Any:
        name, every = tuner.base_fn.__qualname__, tuner.configs
        if len(every) < 2:
            return plain(tuner, *args, **kwargs)
        tuner.nargs = dict(zip(tuner.arg_names, args, strict=False))
        fit = {_described(each): each for each in tuner.prune_configs(kwargs)}
        seen[name] = list(dict.fromkeys((*seen.get(name, ()), *fit)))
        if not (forced and forced[0] == name and forced[1] in fit):
            return plain(tuner, *args, **kwargs)
        tuner.configs = [fit[forced[1]]]  # with only one, it neither times nor caches
        try:
            return plain(tuner, *args, **kwargs)
        except Exception as error:
            if {each.__name__ for each in type(error).__mro__} & {*_UNFIT}:
                raise LayoutUnavailable("this GPU cannot run the configuration") from None
            raise
        finally:
            tuner.configs = every

    module.Autotuner.run = run
    try:
        yield seen
    finally:
        module.Autotuner.run = plain


def _described(config: Any) -> str:
    settings = {name: value for name, value in config.all_kwargs().items() if (name, value) != ("num_ctas", 1)}
    return ", ".join(f"{name}={value}" for name, value in settings.items())
