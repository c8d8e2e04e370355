"""Whether results are of the code that is here now."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from optest.report.destination import is_outdated
from optest.report.fingerprints import of_optest
from optest.report.merging import Named
from optest.report.staleness import checkout_of, compare

_MOST_NAMES = 3


@dataclass(frozen=True)
class Freshness:
    faults: Sequence[str]
    notes: Sequence[str]
    roots: dict[str, Path]  # where each run's suite is here, by where it was


def freshness(files: Sequence[Named], candidates: Sequence[Path]) -> Freshness:
    """`candidates` are the folders that may hold the suite, if it has moved."""
    faults, unchecked, roots = list[str](), list[str](), dict[str, Path]()
    for path, run in files:
        if is_outdated(path):
            faults.append(f"{path} is stale: a later run was to replace it, and broke, was killed or is not over.")
        elif run.manifest is None:
            faults.append(f"{path} has no fingerprint of the code that it judged. Run it again.")
        elif run.fingerprint.get("optest") != of_optest():
            faults.append(f"{path} is stale: optest or its library is not the one that made it. Run it again.")
        if run.manifest:
            root = roots[run.manifest.root] = checkout_of(run.manifest, [*candidates, path.parent])
            found = compare(run.manifest, root)
            unchecked += found.unchecked
            if found.changed:
                faults.append(f"{path} is stale: since it was made, {_some(found.changed)} changed. Run it again.")
    return Freshness(list(dict.fromkeys(faults)), list(_notes(unchecked)), roots)


def _notes(unchecked: Sequence[str]) -> Iterator[str]:
    if unchecked:
        yield f"Built or installed elsewhere, and so not compared: {_some(unchecked)}."


def _some(names: Sequence[str]) -> str:
    names = sorted(set(names), key=lambda name: (name.startswith("/"), name))
    return ", ".join(names[:_MOST_NAMES]) + f" and {len(names) - _MOST_NAMES:,} more" * (len(names) > _MOST_NAMES)
