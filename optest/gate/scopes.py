"""Whether a kernel is spared calls that it used to get. A count of cases cannot show that, as others may be added."""

import ast
from collections.abc import Iterator, Mapping
from typing import Any

Scope = Mapping[str, Any]


def scope_changes(old: Scope, new: Scope) -> Iterator[tuple[str, bool]]:
    """Each setting that differs, and whether it may be the narrower now."""
    for name in sorted({*old, *new}):
        if (before := old.get(name)) == (after := new.get(name)):
            continue
        owner, _, setting = name.rpartition(".")
        if owner == "grad" and "grad.values" not in old:
            yield name, False  # no gradient was checked
            continue
        if setting in ("least", "most") and (lengths := _numbers(old.get(f"{owner}.lengths"))):
            before = min(lengths) if setting == "least" else max(lengths)
        yield name, _is_narrower(setting, before, after)


def _is_narrower(setting: str, old: Any, new: Any) -> bool:
    """Two expressions cannot be compared, so any other one counts as narrower."""
    if setting in ("values", "accepts"):
        return not set(_words(old)) <= set(_words(new))
    if new is None and setting != "make":
        return False
    if setting in ("where", "requires"):
        return not implies(str(old or ""), str(new))
    if setting == "lengths":
        return old is None or not set(_words(old)) <= set(_words(new))
    if setting in ("least", "most") and not isinstance(old, str | list) and not isinstance(new, str | list):
        return old is None or (new > old if setting == "least" else new < old)
    return True


def _numbers(listed: Any) -> list[int]:
    return [each for each in listed if isinstance(each, int)] if isinstance(listed, list) else []


def _words(listed: Any) -> list[str]:
    return [str(each) for each in listed] if isinstance(listed, list) else [] if listed is None else [str(listed)]


def implies(first: str, second: str) -> bool:
    """As far as their text shows: `first` is `second`, with more terms joined to it by `and`. Empty is true."""
    return _terms(second) <= _terms(first)


def _terms(condition: str) -> set[str]:
    try:
        tree = ast.parse(condition, mode="eval").body
    except (SyntaxError, ValueError):
        return {condition} - {""}
    return set(
        map(ast.unparse, tree.values if isinstance(tree, ast.BoolOp) and isinstance(tree.op, ast.And) else [tree])
    )
