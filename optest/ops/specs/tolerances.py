"""Reading the `tolerance` key."""

import math
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path
from typing import Any

from optest.errors import unknown
from optest.formats.elements import FORMATS, format_named
from optest.ops.specs.document import Node, read_expression
from optest.ops.specs.keys import EXPRESSION, NUMBER, TEXT, choice, declare, word_list
from optest.ops.tolerances import ACCURACIES, PROMISES, Tolerance

SETTINGS = {
    "accuracy": declare("exact (forward values only), strict or native.", choice(ACCURACIES)),
    "exact_if": declare("A condition under which forward values must be exact.", EXPRESSION),
    "floor": declare("An expression for the size of terms that cancel inside the op.", EXPRESSION),
    "normwise": declare("The number of trailing axes that share one scale.", NUMBER),
    "keeps": declare("Further promises that the kernel must keep.", word_list(choice(PROMISES))),
    "rtol": declare("A relative tolerance, in place of the derived budget. It needs a `reason`.", NUMBER),
    "atol": declare("An absolute tolerance, in place of the derived budget. It needs a `reason`.", NUMBER),
    "reason": declare("Why the derived budget does not fit.", TEXT),
}


def read_tolerance(node: Node, root: Path, outputs: Collection[str], names: Collection[str]) -> Tolerance:
    def scopes(node: Node, selectors: frozenset[str]) -> Iterator[tuple[frozenset[str], Mapping[str, Any]]]:
        if not node.is_mapping:
            yield selectors, {"accuracy": _accuracy(node, selectors)}
            return
        settings = {}
        for key, child in node.mapping().items():
            if key in SETTINGS:
                settings[key] = _setting(key, child, selectors, root, names)
            elif key == "grad" or key in outputs:
                if selectors & {"grad", *outputs}:
                    raise child.key_error("set a tolerance for one output or for `grad`, not one inside the other")
                yield from scopes(child, selectors | {key})
            elif fmt := format_named(key):
                yield from scopes(child, selectors | {fmt.name})
            else:
                raise child.key_error(unknown("tolerance key", key, (*SETTINGS, "grad", *outputs, *FORMATS)))
        if settings.keys() & {"rtol", "atol"} and "reason" not in settings:
            raise node.error("rtol and atol need a `reason` that says why the derived budget does not fit")
        yield selectors, settings

    scoped = () if node.is_null else tuple(scopes(node, frozenset()))
    selected = [selectors for selectors, _ in scoped]
    for selectors in selected:
        if selected.count(selectors) > 1:
            raise node.error(f"the tolerance for {' '.join(sorted(selectors))} is given twice")
    return Tolerance(scoped)


def _accuracy(node: Node, selectors: frozenset[str]) -> str:
    if node.text()[0] in "0123456789.":
        raise node.error("a tolerance is exact, strict or native; numbers go in {rtol: ..., atol: ..., reason: ...}")
    accuracy = node.choice(ACCURACIES, "accuracy")
    if accuracy == "exact" and "grad" in selectors:
        raise node.error("`exact` speaks of forward values; gradients are `strict` or `native`")
    return accuracy


def _setting(key: str, node: Node, selectors: frozenset[str], root: Path, names: Collection[str]) -> Any:
    match key:
        case "accuracy":
            return _accuracy(node, selectors)
        case "floor" | "exact_if":
            return read_expression(node, root).require_names(names)
        case "normwise":
            return node.integer()
        case "keeps":
            return tuple(word.choice(PROMISES, "promise") for word in node.words())
        case "reason":
            return node.text()
    if not 0 <= node.number() < math.inf:
        raise node.error(f"{key} must be a finite number of 0 or more")
    return float(node.number())
