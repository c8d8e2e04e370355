"""Random operators, and the arguments with which they leave nothing to chance."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import torch

from optest.errors import OptestError

aten = torch.ops.aten


class RandomReference(OptestError):
    """The reference draws random numbers."""


def without_chance(name: str, arguments: Mapping[str, Any]) -> Callable[[], Any]:
    """A call that gives the same result and draws nothing. `arguments` go by their names in the operator's schema."""
    x: Any = arguments.get("self", arguments.get("input"))
    p, in_place = arguments.get("p"), name.endswith("_")
    match name.removesuffix("_"):
        case "rrelu_with_noise" if not arguments["training"]:
            slope = (arguments["lower"] + arguments["upper"]) / 2
            return partial(aten.leaky_relu_ if in_place else aten.leaky_relu, x, slope)
        case "native_dropout" if arguments["train"] is False or not p:
            return lambda: (x.clone(), torch.ones_like(x, dtype=torch.bool))
        case "bernoulli" if isinstance(p, int | float) and p in (0, 1):  # as in a stochastic depth that keeps all
            return partial(aten.fill_ if in_place else aten.full_like, x, p)
    raise RandomReference(f"the reference draws random numbers ({name}), so no kernel could match it")
