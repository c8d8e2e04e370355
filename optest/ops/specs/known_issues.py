"""Reading `known_issues/<backend>-<device>.yaml`, or `<backend>.yaml`."""

import math
import re
from functools import cache
from pathlib import Path

from packaging.specifiers import InvalidSpecifier, SpecifierSet

from optest.errors import Place, unknown
from optest.ops.known_issues import KnownIssue
from optest.ops.model import CHECKS, DEVICES, FINDINGS, MEASURED_FINDINGS
from optest.ops.specs.document import Node, read_document
from optest.ops.specs.folders import yaml_files
from optest.ops.specs.kernels import backend_names
from optest.ops.specs.loader import require_version
from optest.ops.specs.operands import optional_expression, read_dtypes

_KEYS = (
    *("ops", "kernels", "dtypes", "checks", "where", "data", "findings", "subjects", "error"),
    *("ceiling", "accuracy", "versions", "sometimes", "cause", "repro"),
)


def known_issues(root: Path) -> dict[tuple[str, str], tuple[KnownIssue, ...]]:
    """The issues of the suite at `root`, by backend and device."""
    return {target: issues_on(root, *target) for target in _files(root)}


def issues_on(root: Path, backend: str, device: str) -> tuple[KnownIssue, ...]:
    """It reads no file of another backend or device, as the library's take a second."""
    return tuple(issue for path in _files(root).get((backend, device), ()) for issue in _read_file(path, root))


@cache
def _files(root: Path) -> dict[tuple[str, str], list[Path]]:
    names = {f"{backend}-{device}": [(backend, device)] for backend in backend_names() for device in DEVICES}
    names |= {backend: [(backend, device) for device in DEVICES] for backend in backend_names()}
    found: dict[tuple[str, str], list[Path]] = {}
    for path in yaml_files(root / "known_issues"):
        if path.stem not in names:
            raise Place(str(path), 1).error(f"name the file <backend>-<device>: {unknown('name', path.stem, names)}")
        for target in names[path.stem]:
            found.setdefault(target, []).append(path)
    return found


@cache
def _read_file(path: Path, root: Path) -> tuple[KnownIssue, ...]:
    keys = read_document(path).mapping(("version", "issues"))
    require_version(keys)
    entries = keys["issues"].mapping() if "issues" in keys else {}
    return tuple(_read_issue(name, node, root) for name, node in entries.items())


def _read_issue(name: str, node: Node, root: Path) -> KnownIssue:
    keys = node.mapping(_KEYS)
    for key in ("ops", "findings", "versions", "cause"):
        if key not in keys:
            raise node.key_error(f"the known issue {name} has no `{key}`")
    for key, child in keys.items():
        # Read as absent, an empty selector would admit every case.
        if child.is_null or child.content == []:
            raise child.key_error(f"`{key}` is empty")

    def words(key: str) -> list[Node]:
        return keys[key].words() if key in keys else []

    findings = tuple(word.choice(FINDINGS, "finding") for word in words("findings"))
    ceiling = keys["ceiling"].number() if "ceiling" in keys else math.inf
    if set(findings) & set(MEASURED_FINDINGS) and not 0 < ceiling < math.inf:
        raise node.key_error(
            "an inaccuracy needs a finite `ceiling`: the multiple of the budget at which it fails again"
        )
    if "accuracy" in keys and "ceiling" not in keys:
        raise keys["accuracy"].key_error("`accuracy` names the budget of a `ceiling`, and there is none")
    return KnownIssue(
        name=name,
        place=Place(node.place.file, node.key_line),
        ops=tuple(word.text() for word in words("ops")),
        kernels=tuple(word.text() for word in words("kernels")),
        dtypes=read_dtypes(keys["dtypes"]) if "dtypes" in keys else (),
        checks=tuple(word.choice(CHECKS, "check") for word in words("checks")),
        where=optional_expression(keys, "where", root),
        data=optional_expression(keys, "data", root),
        findings=findings,
        subjects=tuple(word.text() for word in words("subjects")),
        error=keys["error"].text() if "error" in keys else "",
        ceiling=ceiling,
        accuracy=keys["accuracy"].choice(("native",), "accuracy") if "accuracy" in keys else "",
        versions=_read_versions(keys["versions"]),
        sometimes="sometimes" in keys and keys["sometimes"].flag(),
        cause=keys["cause"].text(),
        repro=keys["repro"].text() if "repro" in keys else "",
    )


def _read_versions(node: Node) -> SpecifierSet:
    text = node.text()
    try:
        return SpecifierSet(",".join(map(_specifier, text.split(","))), prereleases=True)
    except InvalidSpecifier:
        raise node.error(f"{text!r} is not a version or a range such as '>=2.11,<2.14'") from None


def _specifier(clause: str) -> str:
    """A build's label, such as `+cpu`, is dropped, as it is from the installed version."""
    clause = re.sub(r"(?<=\w)\+[\w.-]+$", "", clause.strip())
    if release := re.fullmatch(r"v?(\d+(\.\d+)*)(\.[*xX])*", clause):
        return f"=={release[1]}.*"
    return f"=={clause}" if re.match(r"v?\d", clause) else clause
