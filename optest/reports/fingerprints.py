"""What a run was made from, as digests, so that results are joined only to others of the same run."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from importlib.metadata import version
from pathlib import Path

from optest.engine.jobs import Selection
from optest.engine.sources import TEXT_SUFFIXES, is_installed, kernel_files, spec_files
from optest.specs.model import Spec

Fingerprint = Mapping[str, str]
FACETS = {
    "seed": "the seed",
    "choice": "the choice of cases",
    "optest": "the version of optest",
    "specs": "a spec, reference or known issue",
    "sources": "a kernel's source",
    "local": "a compiled or installed kernel",
}


def fingerprint(specs: Sequence[Spec], chosen: Selection, choices: Sequence[str] = ()) -> Fingerprint:
    """`choices` are those that a selection does not hold. All facets but `local` are the same on every machine."""
    homes = {Path.cwd(), *(spec.root for spec in specs)}
    files = kernel_files(specs, chosen)
    texts = {path for path in files if path.suffix in TEXT_SUFFIXES and not is_installed(path)}
    sources = {path for path in texts if any(map(path.is_relative_to, homes))}
    listed = map(sorted, ((spec.op for spec in specs), chosen.backends, chosen.dtypes, chosen.checks))
    single = chosen.device, chosen.kernel, chosen.case, chosen.where and chosen.where.canonical, chosen.level
    return {
        "seed": str(chosen.seed),
        "choice": _digest([repr((*listed, *single, float(chosen.timeout), chosen.known, *choices))]),
        "optest": version("optest"),
        "specs": _digest(map(_content, spec_files(specs))),
        "sources": _digest(map(_content, sources)),
        "local": _digest(map(_stamp, files - sources)),
    }


def portable(found: Fingerprint) -> Fingerprint:
    return {facet: digest for facet, digest in found.items() if facet != "local"}


def differing(first: Fingerprint, second: Fingerprint) -> list[str]:
    """The facets that both have, and not alike."""
    return [facet for facet in first if second.get(facet, first[facet]) != first[facet]]


def _digest(parts: Iterable[str]) -> str:
    return hashlib.sha256(ascii(sorted(parts)).encode()).hexdigest()[:12]


def _content(path: Path) -> str:
    try:
        return path.name + hashlib.sha256(path.read_bytes().replace(b"\r\n", b"\n")).hexdigest()
    except OSError:
        return path.name


def _stamp(path: Path) -> str:
    """For a file that may be gigabytes long."""
    try:
        return f"{path.name} {path.stat().st_size} {path.stat().st_mtime_ns}"
    except OSError:
        return path.name
