"""Putting the shards of a run together again."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from optest.report.fingerprints import FACETS, Fingerprint, differing
from optest.report.manifests import differ, label
from optest.report.runs import Run

Named = tuple[Path, Run]


@dataclass(frozen=True)
class Merged:
    runs: Sequence[Run]  # one for each file that is no shard, and one for each set of shards
    faults: Sequence[str]  # a sentence for each shard that is missing, repeated or of another run


def merge(files: Sequence[Named]) -> Merged:
    sets: list[list[Named]] = []
    for named in (each for each in files if each[1].shard):
        fitting = (each for each in sets if not _differences([named], each))
        if home := next(fitting, None):
            home.append(named)
        else:
            sets.append([named])
    runs = [*(run for _, run in files if not run.shard), *map(_joined, sets)]
    return Merged(runs, list(_faults(sets)))


def _identity(run: Run) -> Fingerprint:
    """A shard knows only the backends that it used."""
    return {
        "the number of shards": str(run.shard and run.shard.count),
        **{FACETS[facet]: digest for facet, digest in run.fingerprint.items() if facet in FACETS},
        FACETS["seed"]: str(run.seed),
        **{f"the device of {backend}": device for backend, device in run.devices.items()},
        **{f"the version of {name}": str(each.get("version")) for name, each in run.backends.items()},
    }


def _differences(first: Sequence[Named], second: Sequence[Named]) -> list[str]:
    one, other = ({key: each for _, run in files for key, each in _identity(run).items()} for files in (first, second))
    facets = differing(one, other)
    names = [name for _, a in first for _, b in second for name in _different_files(a, b)]
    # One shard may start with the sources that another has generated. The manifests leave those out.
    manifests = [run.manifest for _, run in (*first, *second)]
    if not names and all(manifests) and any(each and each.outputs for each in manifests):
        return [facet for facet in facets if facet != FACETS["sources"]]
    return facets or names


def _different_files(first: Run, second: Run) -> list[str]:
    """Of those that both loaded."""
    if not (one := first.manifest) or not (other := second.manifest):
        return []
    shared, same_machine = sorted(one.files.keys() & other.files.keys()), one.machine == other.machine
    return [label(name) for name in shared if differ(one.files[name], other.files[name], same_machine)]


def _joined(files: Sequence[Named]) -> Run:
    """A repeated shard adds no cases, but a failure in either copy shows."""
    runs = sorted((run for _, run in files), key=lambda run: run.shard.index if run.shard else 0)
    return replace(
        runs[0],
        records=[each for run in runs for each in run.records],
        planned=sum({run.shard: run.planned for run in runs}.values()),
        backends={name: each for run in runs for name, each in run.backends.items()},
        narrowed=sorted({*(each for run in runs for each in run.narrowed), *["cases"] * bool(_absent(files))}),
        jobs=[each for run in runs for each in run.jobs],
        caseless=sorted({each for run in runs for each in run.caseless}),
        shard=None,
        lacks_shards=bool(_absent(files)),
    )


def _absent(files: Sequence[Named]) -> list[str]:
    shards = [run.shard for _, run in files if run.shard]
    count = shards[0].count
    return [f"{index}/{count}" for index in sorted(set(range(1, count + 1)) - {each.index for each in shards})]


def _faults(sets: Sequence[Sequence[Named]]) -> Iterator[str]:
    for files in sets:
        for shard, copies in Counter(run.shard for _, run in files).items():
            if copies > 1:
                yield f"Shard {shard} is repeated: {', '.join(str(path) for path, run in files if run.shard == shard)}."
    broken = [files for files in sets if _absent(files)]
    for files in broken:
        absent = _absent(files)
        listed = ", ".join(absent[:10]) + f" and {len(absent) - 10} more" * (len(absent) > 10)
        yield f"{f'Shards {listed} are' if absent[1:] else f'Shard {listed} is'} missing, beside {files[0][0]}."
    for files in broken[1:]:
        cause = _differences(broken[0], files)[0]
        yield f"{broken[0][0][0]} and {files[0][0]} are shards of different runs: {cause} differs."
