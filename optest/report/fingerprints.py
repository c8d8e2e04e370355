"""What a run was made from, as far as that is known before it starts, so that only its own results are joined."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from importlib.metadata import version
from pathlib import Path

from optest.ops.model import Op
from optest.ops.specs.discovery import project_root, settings_file
from optest.ops.specs.suites import Suite, library
from optest.report.digests import digest, of_file
from optest.report.sources import is_optests, kernel_files, optest_files, spec_files
from optest.run.selection import Selection

Fingerprint = Mapping[str, str]
FACETS = {
    "seed": "the seed",
    "choice": "the choice of cases",
    "optest": "optest or its library",
    "specs": "a spec, reference or known issue",
    "sources": "a kernel's source",
}


def fingerprint(ops: Sequence[Op], chosen: Selection, choices: Sequence[str] = ()) -> Fingerprint:
    """`choices` are those that a selection does not hold. Each facet is the same on every machine."""
    listed = map(sorted, ((op.name for op in ops), chosen.backends, chosen.dtypes, chosen.checks))
    single = chosen.device, chosen.kernel, chosen.case, chosen.where and chosen.where.canonical, chosen.level
    held_to = filter(None, (chosen.accuracy, chosen.compute, *chosen.keeps))
    return {
        "seed": str(chosen.seed),
        "choice": digest([repr((*listed, *single, float(chosen.timeout), chosen.known, *choices, *held_to))]),
        "optest": of_optest(),
        "specs": _contents(spec_files(ops)),
        "sources": _contents(kernel_files(ops, chosen)),
    }


@cache
def of_optest() -> str:
    return f"{version('optest')} {_contents(optest_files())}"


def _contents(paths: Iterable[Path]) -> str:
    return digest(path.name + found for path in paths if (found := of_file(path).portable))


def project_of(suite: Suite) -> Path:
    """The folder from which a run's files are named."""
    return (project_root(Path.cwd()) or Path.cwd()) if suite == library() else suite.root


def named_files(suite: Suite, ops: Sequence[Op], chosen: Selection, whole: bool) -> set[Path]:
    """The user's files that the specs lead to. A folder stands for its list of files, so that a new one is seen."""
    project = project_of(suite)
    files = {*spec_files(ops), *kernel_files(ops, chosen), settings_file(project) or project / "pyproject.toml"}
    if suite != library():
        borrows = any(op.root != suite.root for op in ops)
        files |= {suite.root / "known_issues", *[suite.folder] * (whole or borrows)}
    return {path for path in files if not is_optests(path)}


def differing(first: Fingerprint, second: Fingerprint) -> list[str]:
    """The facets that both have, and not alike."""
    return [facet for facet in first if second.get(facet, first[facet]) != first[facet]]
