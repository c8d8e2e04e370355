"""How close a result must be: settings, each scoped to a dtype, an output or the gradients."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from optest.ops.expressions import Expression

ACCURACIES = ("exact", "strict", "native")
PROPERTIES = ("deterministic", "batch_invariant", "capturable")  # measured whether or not they are promised
PROMISES = ("signed_zero", "subnormals", "limits", "full_range", *PROPERTIES)
# What was seen of a property, the best first. One that is only rarely broken may seem kept in another run.
STANDINGS = KEPT, RARELY_BROKEN, BROKEN = ("kept", "rarely broken", "broken")


@dataclass(frozen=True)
class Rule:
    """The settings that hold for one output, or for the gradients, in one dtype."""

    accuracy: str = "strict"
    exact_if: Expression | None = None  # a condition on the attrs, under which the accuracy is `exact`
    floor: Expression | None = None
    normwise: int = 0  # trailing axes that share one scale
    keeps: tuple[str, ...] = ()
    rtol: float | None = None
    atol: float | None = None
    reason: str = ""

    @property
    def manual(self) -> bool:
        return self.rtol is not None or self.atol is not None


@dataclass(frozen=True)
class Tolerance:
    scoped: tuple[tuple[frozenset[str], Mapping[str, Any]], ...] = ()

    def for_output(self, dtype: str, output: str) -> Rule:
        if (dtype, output) not in self._rules:
            self._rules[dtype, output] = self._applied(Rule(), {dtype, output})
        return self._rules[dtype, output]

    @cached_property
    def _rules(self) -> dict[tuple[str, str | None], Rule]:
        """By dtype and output, which is None for the gradients."""
        return {}

    def for_gradients(self, dtype: str) -> Rule:
        """Gradients inherit what loosens the forward values, but not `exact`, `floor` or `keeps`."""
        if (dtype, None) not in self._rules:
            forward = self._applied(Rule(), {dtype})
            accuracy = "native" if forward.accuracy == "native" else "strict"
            inherited = Rule(accuracy, normwise=forward.normwise, rtol=forward.rtol, atol=forward.atol)
            self._rules[dtype, None] = self._applied(inherited, {dtype, "grad"}, needs="grad")
        return self._rules[dtype, None]

    def _applied(self, rule: Rule, scope: set[str], needs: str | None = None) -> Rule:
        for selectors, settings in sorted(self.scoped, key=lambda entry: len(entry[0])):
            if selectors <= scope and (needs is None or needs in selectors):
                if "accuracy" in settings:
                    rule = replace(rule, rtol=None, atol=None)
                rule = replace(rule, **settings)
        return rule


def worst_standings(seen: Iterable[Mapping[str, str]]) -> dict[str, str]:
    pairs = sorted((pair for each in seen for pair in each.items()), key=lambda pair: STANDINGS.index(pair[1]))
    return dict(sorted(dict(pairs).items()))
